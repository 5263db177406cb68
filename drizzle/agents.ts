import { sql } from "drizzle-orm";
import { boolean, index, integer, json, pgTable, primaryKey, text, uniqueIndex } from "drizzle-orm/pg-core";
import { userId, workspaceId } from "./auth.ts";
import { time } from "./columns.ts";

export const agentStatuses = ["idle", "busy", "blocked", "error"] as const;

/** Agents, and one row for each user's own inbox (`person`, named `user:<name>`). */
export const agents = pgTable(
  "agents",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    workspaceId: workspaceId(),
    userId: userId(),
    name: text().notNull(),
    /** Null once pruned, which frees the name while history keeps pointing here. */
    key: text(),
    person: boolean().notNull().default(false),
    role: text().notNull(),
    strict: boolean().notNull().default(false),
    /** Named by the plugin and not by choice, so it leaves when its window takes another name. */
    automatic: boolean().notNull().default(false),
    status: text({ enum: agentStatuses }).notNull().default("idle"),
    note: text(),
    repo: text(),
    metadata: json().$type<Record<string, unknown>>(),
    /** The one session that acts as this agent. */
    session: text(),
    /** Not indexed, so that the frequent updates stay within their page. */
    lastSeen: time().notNull(),
    leftAt: time(),
    pausedAt: time(),
    /** The runner that starts it on demand. While it has one, silence does not make it leave. */
    standingOn: integer(),
  },
  (t) => [
    uniqueIndex("agents_name").on(t.workspaceId, t.key),
    // Partial, so that Postgres takes `session` for no key. Changing a key blocks a join of a channel, which holds the
    // mail lock that `register` goes on to need.
    uniqueIndex("agents_session").on(t.session, t.userId).where(sql`${t.session} is not null`),
    index("agents_standing").on(t.standingOn).where(sql`${t.standingOn} is not null`),
    index("agents_user").on(t.userId),
    index("agents_present")
      .on(t.workspaceId, sql`lower(${t.role})`)
      .where(sql`${t.leftAt} is null and not ${t.person}`),
    index("agents_left").on(t.leftAt).where(sql`${t.leftAt} is not null and ${t.key} is not null`),
  ],
);

export const agentId = () =>
  integer()
    .notNull()
    .references(() => agents.id, { onDelete: "cascade" });

/** Sessions whose agent another session took, kept so that their next call can say why it fails. */
export const displacedSessions = pgTable(
  "displaced_sessions",
  { userId: userId(), session: text().notNull(), agent: text().notNull(), at: time().notNull() },
  (t) => [primaryKey({ columns: [t.userId, t.session] }), index("displaced_sessions_age").on(t.at)],
);

export const idempotencyKeys = pgTable(
  "idempotency_keys",
  {
    agentId: integer().notNull(),
    operation: text().notNull(),
    key: text().notNull(),
    /** A hash of the call's other arguments. */
    fingerprint: text().notNull(),
    result: json().$type<Record<string, unknown>>().notNull(),
    at: time().notNull(),
  },
  (t) => [primaryKey({ columns: [t.agentId, t.operation, t.key] }), index("idempotency_keys_age").on(t.at)],
);
