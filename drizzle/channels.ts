import { boolean, index, integer, pgTable, primaryKey, text, uniqueIndex } from "drizzle-orm/pg-core";
import { agentId } from "./agents.ts";
import { workspaceId } from "./auth.ts";
import { time } from "./columns.ts";

export const channels = pgTable(
  "channels",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    workspaceId: workspaceId(),
    name: text().notNull(),
    key: text().notNull(),
    purpose: text(),
    createdAt: time().notNull(),
  },
  (t) => [uniqueIndex("channels_name").on(t.workspaceId, t.key)],
);

export const channelMembers = pgTable(
  "channel_members",
  {
    channelId: integer()
      .notNull()
      .references(() => channels.id, { onDelete: "cascade" }),
    agentId: agentId(),
    wake: boolean().notNull(),
  },
  (t) => [primaryKey({ columns: [t.channelId, t.agentId] }), index("channel_members_agent").on(t.agentId)],
);
