import { index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { workspaceId } from "./auth.ts";
import { time } from "./columns.ts";

export const signInLinks = pgTable(
  "sign_in_links",
  {
    /** SHA-256 of the link's code. */
    hash: text().primaryKey(),
    workspaceId: workspaceId(),
    tokenId: integer().notNull(),
    expiresAt: time().notNull(),
    /** When the sign-in that it gives will end. */
    signedUntil: time().notNull(),
  },
  (t) => [index("sign_in_links_expiring").on(t.expiresAt)],
);
