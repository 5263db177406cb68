import { sql } from "drizzle-orm";
import { index, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { workspaceId } from "./auth.ts";
import { counted, sortedText, time } from "./columns.ts";

export const state = pgTable(
  "state",
  {
    workspaceId: workspaceId(),
    key: sortedText().notNull(),
    /** Null once deleted or expired. The row stays, so that the key's version never repeats. */
    value: text(),
    version: counted().notNull(),
    updatedBy: text().notNull(),
    updatedAt: time().notNull(),
    expiresAt: time(),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.key] }),
    index("state_live").on(t.workspaceId, t.key).where(sql`${t.value} is not null`),
    index("state_expiring").on(t.expiresAt).where(sql`${t.expiresAt} is not null`),
  ],
);
