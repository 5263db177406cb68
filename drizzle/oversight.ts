import { integer, json, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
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
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.id] })],
);
