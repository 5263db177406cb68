import { z } from "zod";
import * as field from "../../core/fields.ts";
import { withLock } from "../../db/transaction.ts";
import { defineOperation } from "../operation.ts";
import { requireChannel } from "./directory.ts";
import { DEFAULT_BACKLOG, join } from "./membership.ts";

export const joinChannel = defineOperation({
  name: "join_channel",
  description: "Get a channel's posts in your inbox, starting with its latest ones.",
  tool: { idempotent: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({
    channel: field.channel,
    backlog: field.count(DEFAULT_BACKLOG, 0).describe("Earlier posts to get: 20, up to 200"),
    wake: z.boolean().optional().describe("Posts wake you when idle"),
  }),
  output: z.object({
    channel: z.string(),
    backlog: z.int().describe("Posts put in the inbox"),
    older: z.int().describe("Posts before those, in history"),
  }),
  async handler({ broker, agent }, { channel: name, backlog, wake }) {
    const channel = await requireChannel(broker, agent.workspaceId, name);
    const counts = await withLock(broker.db, "mail", agent.workspaceId, (tx) =>
      join(tx, channel, agent, { backlog, wake, now: broker.clock.now() }),
    );
    return { channel: channel.name, ...counts };
  },
});
