import { integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { tokens, userId, workspaceId } from "./auth.ts";
import { counted, time } from "./columns.ts";

/** A row goes when its invite is used or withdrawn. The audit log remembers it. */
export const invites = pgTable(
  "invites",
  {
    workspaceId: workspaceId(),
    id: counted().notNull(),
    userId: userId(),
    /** SHA-256 of the code. */
    hash: text().notNull().unique(),
    /** The token that created it. The invite works only while that token does. */
    tokenId: integer()
      .notNull()
      .references(() => tokens.id),
    createdAt: time().notNull(),
    expiresAt: time().notNull(),
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.id] })],
);
