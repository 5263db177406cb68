import { isNotNull } from "drizzle-orm";
import { index, integer, json, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { workspaceId } from "./auth.ts";
import { counted, time } from "./columns.ts";

export const auditLog = pgTable(
  "audit_log",
  {
    workspaceId: workspaceId(),
    id: counted().notNull(),
    at: time().notNull(),
    actor: text().notNull(),
    action: text().notNull(),
    details: json().$type<Record<string, unknown>>().notNull(),
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.id] })],
);

export const alerts = pgTable(
  "alerts",
  {
    workspaceId: workspaceId(),
    id: counted().notNull(),
    at: time().notNull(),
    kind: text().notNull(),
    text: text().notNull(),
    /** Who sees it, besides admins. */
    userId: integer(),
    agent: text(),
    /** When to try the webhook next. Null once it has taken the alert. */
    postAt: time(),
    attempts: integer().notNull().default(0),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.id] }),
    index("alerts_to_post").on(t.postAt).where(isNotNull(t.postAt)),
  ],
);
