import { sql } from "drizzle-orm";
import { boolean, index, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { agentId } from "./agents.ts";
import { userId, workspaceId } from "./auth.ts";
import { counted, time } from "./columns.ts";

/** A Claude Code window with the plugin. Its agent is whichever one is bound to its session. */
export const windows = pgTable(
  "windows",
  {
    workspaceId: workspaceId(),
    userId: userId(),
    session: text().notNull(),
    machine: text().notNull(),
    folder: text().notNull(),
    pid: integer().notNull(),
    /** `closed` and `died` are the two ways it ends. */
    state: text({ enum: ["idle", "busy", "blocked", "closed", "died"] }).notNull(),
    seenAt: time().notNull(),
    /** Moved forward by each wait of a doorbell that can ring. */
    wakeableUntil: time(),
    /** When the doorbell rang, until the window shows a sign of life. */
    rungAt: time(),
    /** The newest message for the person that this window has mentioned. */
    personMentioned: counted().notNull().default(0),
    /** When its agent leaves, if it ended while that agent held work. */
    leaveAt: time(),
  },
  (t) => [
    primaryKey({ columns: [t.userId, t.session] }),
    index("windows_place").on(t.userId, t.machine),
    index("windows_leaving").on(t.leaveAt).where(sql`${t.leaveAt} is not null`),
  ],
);

/** How often an agent has been woken, and the newest message that each way of telling it has covered. */
export const wakes = pgTable("wakes", {
  agentId: agentId().primaryKey(),
  inARow: integer().notNull().default(0),
  alerted: boolean().notNull().default(false),
  woken: counted().notNull().default(0),
  mentioned: counted().notNull().default(0),
  /** The newest message from a person that has reset the count. */
  resetBy: counted().notNull().default(0),
});
