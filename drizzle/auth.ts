import { index, integer, pgTable, primaryKey, text, uniqueIndex } from "drizzle-orm/pg-core";
import { counted, time } from "./columns.ts";

// Throughout the schema, `name` is as first typed and `key` is its lower case, by which names compare.
export const workspaces = pgTable("workspaces", {
  id: integer().primaryKey().generatedAlwaysAsIdentity(),
  name: text().notNull(),
  key: text().notNull().unique(),
  pausedAt: time(),
  createdAt: time().notNull(),
});

export const workspaceId = () =>
  integer()
    .notNull()
    .references(() => workspaces.id);

/** The last id handed out, per workspace and kind of thing. */
export const counters = pgTable(
  "counters",
  { workspaceId: workspaceId(), name: text().notNull(), value: counted().notNull() },
  (t) => [primaryKey({ columns: [t.workspaceId, t.name] })],
);

export const users = pgTable(
  "users",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    workspaceId: workspaceId(),
    name: text().notNull(),
    /** Null once removed, which frees the name. */
    key: text(),
    createdAt: time().notNull(),
    removedAt: time(),
  },
  (t) => [uniqueIndex("users_name").on(t.workspaceId, t.key)],
);

export const userId = () =>
  integer()
    .notNull()
    .references(() => users.id);

export const tokens = pgTable(
  "tokens",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    workspaceId: workspaceId(),
    /** The id that users see. */
    number: counted().notNull(),
    userId: userId(),
    /** SHA-256 of the secret. Null when only signed references to this row exist. */
    hash: text().unique(),
    scope: text({ enum: ["read", "agent", "admin"] }).notNull(),
    kind: text({ enum: ["issued", "setting", "run"] }).notNull(),
    /** The agent it is pinned to. */
    agentId: integer(),
    /** The same user's token that created it, and whose revocation it shares. */
    parentId: integer(),
    label: text(),
    createdAt: time().notNull(),
    expiresAt: time(),
    revokedAt: time(),
  },
  (t) => [
    uniqueIndex("tokens_number").on(t.workspaceId, t.number),
    index("tokens_user").on(t.userId),
    index("tokens_parent").on(t.parentId),
    index("tokens_agent").on(t.agentId),
  ],
);

/** Keys that all instances share. */
export const secrets = pgTable("secrets", { name: text().primaryKey(), value: text().notNull() });
