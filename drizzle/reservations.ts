import { index, pgTable, text } from "drizzle-orm/pg-core";
import { agentId } from "./agents.ts";
import { workspaceId } from "./auth.ts";
import { sortedText, time } from "./columns.ts";

export const reservations = pgTable(
  "reservations",
  {
    workspaceId: workspaceId(),
    agentId: agentId(),
    /** In its one spelling. Null applies to every repo. */
    repo: text(),
    /** A file or folder, without a slash at either end. `.` is the whole repo. */
    path: sortedText().notNull(),
    reason: text(),
    expiresAt: time().notNull(),
  },
  (t) => [
    index("reservations_path").on(t.workspaceId, t.path),
    index("reservations_agent").on(t.agentId),
    index("reservations_expiring").on(t.expiresAt),
  ],
);
