import { and, asc, eq, gt, isNull, sql } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import { defineOperation } from "../operation.ts";
import { agentStatus } from "./heartbeat.ts";
import { peer, readPeers } from "./peers.ts";

/** More than fit in a result, however short their names. */
const MOST_PEERS = 400;

export const listPeers = defineOperation({
  name: "list_peers",
  description: "List agents by name, with their role, status, tasks and reserved files.",
  tool: { readOnly: true },
  access: { scope: "read", agent: "optional", pinned: true },
  input: z.object({
    role: field.name.optional(),
    status: agentStatus.optional(),
    include_left: z.boolean().optional(),
    after: field.name.optional(),
  }),
  output: z.object({ peers: z.array(peer), more: z.boolean().optional() }),
  async handler({ broker, principal }, { role, status, include_left, after }) {
    const where = and(
      after ? gt(agents.key, keyOf(after)) : undefined,
      include_left ? undefined : isNull(agents.leftAt),
      role ? sql`lower(${agents.role}) = ${keyOf(role)}` : undefined,
      status ? eq(agents.status, status) : undefined,
    );
    const { peers, more } = await readPeers(broker, principal.workspaceId, {
      where,
      order: asc(agents.key),
      limit: MOST_PEERS,
    });
    return { peers, more: more || undefined };
  },
});
