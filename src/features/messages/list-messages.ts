import { asc, eq, gt } from "drizzle-orm";
import { z } from "zod";
import { messages } from "../../../drizzle/messages.ts";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { requireChannel } from "../channels/directory.ts";
import { defineOperation } from "../operation.ts";
import { pastMessage, readHistory } from "./history.ts";

export const listMessages = defineOperation({
  name: "list_messages",
  description:
    "Reads the messages after an id, oldest first. Ids follow commit order, so paging by the last id skips nothing.",
  access: { scope: "read", agent: "optional", pinned: true },
  input: z.object({
    after: field.id.default(0).describe("A message's id"),
    channel: field.channel.optional(),
    limit: field.count(limits.page),
  }),
  output: z.object({ messages: z.array(pastMessage), more: z.boolean() }),
  async handler({ broker, principal }, { after, limit, ...args }) {
    const channel = args.channel ? await requireChannel(broker, principal.workspaceId, args.channel) : undefined;
    const ranges = channel && [eq(messages.channelId, channel.id)];
    return readHistory(broker, principal, { where: gt(messages.id, after), ranges, order: asc(messages.id), limit });
  },
});
