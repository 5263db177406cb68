import { z } from "zod";
import { channelMembers } from "../../../drizzle/channels.ts";
import * as field from "../../core/fields.ts";
import { transaction } from "../../db/transaction.ts";
import { defineOperation } from "../operation.ts";
import { requireChannel } from "./directory.ts";
import { membership } from "./membership.ts";

export const leaveChannel = defineOperation({
  name: "leave_channel",
  description: "Stop getting a channel's posts.",
  tool: { idempotent: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({ channel: field.channel }),
  output: z.object({ channel: z.string() }),
  async handler({ broker, agent }, args) {
    const channel = await requireChannel(broker, agent.workspaceId, args.channel);
    await transaction(broker.db, async (tx) => {
      await tx.orm.delete(channelMembers).where(membership(channel, agent));
      tx.hint({ kind: "channel", workspace: agent.workspaceId, name: channel.name });
    });
    return { channel: channel.name };
  },
});
