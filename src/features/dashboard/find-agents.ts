import { and, isNull, sql } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import { users } from "../../../drizzle/auth.ts";
import * as field from "../../core/fields.ts";
import { defineOperation } from "../operation.ts";
import { isOnline, peer, readPeers } from "../presence/peers.ts";

export const findAgents = defineOperation({
  name: "find_agents",
  description: "Lists agents as `list_peers` does, but those online first, and by any text in them.",
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({
    search: field.text(200).optional().describe("A part of its name, owner, role, status, note or repo"),
    include_left: z.boolean().optional(),
    limit: field.count(50),
    offset: z.int().min(0).default(0),
  }),
  output: z.object({ peers: z.array(peer), more: z.boolean() }),
  handler({ broker, principal }, { search, include_left, limit, offset }) {
    const { name, role, status, note, repo, leftAt, key } = agents;
    const texts = sql`concat_ws(' ', ${name}, ${users.name}, ${role}, ${status}, ${note}, ${repo})`;
    const where = and(
      include_left ? undefined : isNull(leftAt),
      search ? sql`strpos(lower(${texts}), lower(${search})) > 0` : undefined,
    );
    const order = sql`${isOnline(broker)} desc, ${leftAt} is not null, ${key}`;
    return readPeers(broker, principal.workspaceId, { where, order, limit, offset });
  },
});
