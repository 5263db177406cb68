import { sql } from "drizzle-orm";
import { index, integer, json, pgEnum, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { counted, time } from "./columns.ts";

// These tables have no foreign keys: every write is under the board lock, where each check would cost everyone time.

export const taskStatuses = ["blocked", "pending", "in_progress", "completed", "failed", "cancelled"] as const;
export const taskStatus = pgEnum("task_status", taskStatuses);

/** In the order they are claimed. */
export const taskPriorities = ["urgent", "high", "normal", "low"] as const;
export const taskPriority = pgEnum("task_priority", taskPriorities);

export const tasks = pgTable(
  "tasks",
  {
    workspaceId: integer().notNull(),
    id: counted().notNull(),
    title: text().notNull(),
    status: taskStatus().notNull(),
    priority: taskPriority().notNull(),
    creatorId: integer().notNull(),
    /** Whom it is meant for, then its holder, and at the end its last holder. */
    assigneeId: integer(),
    /** Who chose that assignee. Null once claimed. */
    assignerId: integer(),
    forRole: text(),
    /** `agent:<id>`, `role:<key>` or `anyone`: the two columns above as one, so that a claim reads three short ranges. */
    queue: text().notNull(),
    dependsOn: counted().array().notNull(),
    /** The part of `dependsOn` that is not completed. */
    blockedBy: counted().array().notNull(),
    retries: integer().notNull(),
    timeoutMs: counted(),
    /** How often it was claimed. */
    attempt: integer().notNull(),
    /** Both count from when it was created or last reopened. */
    failures: integer().notNull(),
    losses: integer().notNull(),
    /** How each agent's last claim ended, by its id, so that a repeated finish can be told from a late one. */
    finishes: json().$type<Record<number, "completed" | "failed">>().notNull(),
    /** When the current claim times out. */
    deadline: time(),
    /** When its status or its queue last changed. */
    movedAt: time().notNull(),
    createdAt: time().notNull(),
    description: text(),
    result: text(),
    metadata: json().$type<Record<string, unknown>>(),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.id] }),
    index("tasks_ready").on(t.workspaceId, t.queue, t.priority, t.id).where(sql`${t.status} = 'pending'`),
    // These three conditions are always true. They keep each index from queries that do not state its condition: while
    // the table is small Postgres finds all indexes equally good, and it keeps such a plan as the table grows.
    index("tasks_status").on(t.workspaceId, t.status, t.id).where(sql`${t.id} > 0`),
    index("tasks_queue").on(t.workspaceId, t.queue, t.status, t.id).where(sql`${t.queue} is not null`),
    index("tasks_creator").on(t.creatorId, t.status, t.id).where(sql`${t.creatorId} is not null`),
    index("tasks_role")
      .on(t.workspaceId, sql`lower(${t.forRole})`, t.status, t.id)
      .where(sql`${t.forRole} is not null`),
    index("tasks_completed").on(t.workspaceId, t.movedAt).where(sql`${t.status} = 'completed'`),
    index("tasks_deadline").on(t.deadline).where(sql`${t.deadline} is not null`),
  ],
);

/** `tasks.blockedBy` read the other way, so that a task that ends finds those that wait for it. */
export const taskBlockers = pgTable(
  "task_blockers",
  { workspaceId: integer().notNull(), blockerId: counted().notNull(), taskId: counted().notNull() },
  (t) => [primaryKey({ columns: [t.workspaceId, t.blockerId, t.taskId] })],
);

export const taskEvents = pgTable(
  "task_events",
  {
    workspaceId: integer().notNull(),
    taskId: counted().notNull(),
    id: counted().notNull(),
    at: time().notNull(),
    /** A name, or `broker`. */
    actor: text().notNull(),
    change: text().notNull(),
    note: text(),
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.taskId, t.id] })],
);

/** Kept with every change, since counting a large board for each listing would take too long. */
export const taskCounts = pgTable(
  "task_counts",
  { workspaceId: integer().notNull(), status: taskStatus().notNull(), total: integer().notNull() },
  (t) => [primaryKey({ columns: [t.workspaceId, t.status] })],
);
