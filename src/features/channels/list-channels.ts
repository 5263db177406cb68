import { and, count, eq, gt, sql } from "drizzle-orm";
import { z } from "zod";
import { channelMembers, channels } from "../../../drizzle/channels.ts";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import { present } from "../../core/results.ts";
import { defineOperation } from "../operation.ts";

export const listChannels = defineOperation({
  name: "list_channels",
  description: "List the channels, by name.",
  tool: { readOnly: true },
  access: { scope: "read", agent: "optional", pinned: true },
  input: z.object({ after: field.channel.optional() }),
  output: z.object({
    channels: z.array(
      z.object({ name: z.string(), purpose: z.string().optional(), members: z.int(), joined: z.boolean().optional() }),
    ),
  }),
  async handler({ broker, principal, agent }, { after }) {
    const rows = await broker.db.orm
      .select({
        name: channels.name,
        purpose: channels.purpose,
        members: count(channelMembers.agentId),
        joined: sql<true | null>`nullif(bool_or(${channelMembers.agentId} = ${agent?.id ?? 0}), false)`,
      })
      .from(channels)
      .leftJoin(channelMembers, eq(channelMembers.channelId, channels.id))
      .where(and(eq(channels.workspaceId, principal.workspaceId), after ? gt(channels.key, keyOf(after)) : undefined))
      .groupBy(channels.id)
      .orderBy(channels.key);
    return { channels: rows.map(present) };
  },
});
