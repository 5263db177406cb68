import { sql } from "drizzle-orm";
import { boolean, index, integer, json, pgTable, primaryKey, text, uniqueIndex } from "drizzle-orm/pg-core";
import type { Offer, Outcome, Refusal } from "../src/features/runs/protocol.ts";
import { userId, workspaceId } from "./auth.ts";
import { counted, time } from "./columns.ts";

export const runners = pgTable(
  "runners",
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    workspaceId: workspaceId(),
    userId: userId(),
    tokenId: integer().notNull(),
    /** Chosen by the runner: `key` lasts across its restarts, and `boot` changes with each. */
    key: text().notNull(),
    boot: text().notNull(),
    name: text().notNull(),
    machine: text().notNull(),
    /** `unplaced` says why an `on_demand` profile could not have its name. */
    profiles: json().$type<(Offer & { unplaced?: string })[]>().notNull(),
    profilesPath: text().notNull(),
    profilesError: text(),
    lastSeen: time().notNull(),
    connectedUntil: time().notNull(),
  },
  (t) => [uniqueIndex("runners_key").on(t.userId, t.key), index("runners_workspace").on(t.workspaceId)],
);

export const runStatuses = [
  "starting",
  "running",
  "completed",
  "failed",
  "stopped",
  "timed_out",
  "over_budget",
  "lost",
] as const;

export const runs = pgTable(
  "runs",
  {
    workspaceId: workspaceId(),
    id: counted().notNull(),
    ticket: text().notNull().unique(),
    /** A run outlasts its runner's row, hence the name beside the id. */
    runnerId: integer().notNull(),
    runner: text().notNull(),
    userId: userId(),
    profile: text().notNull(),
    name: text().notNull(),
    /** Both null without `auto_register`. */
    agentId: integer(),
    tokenId: integer(),
    spawnerId: integer().notNull(),
    spawnerUserId: userId(),
    spawnedBy: text().notNull(),
    onDemand: boolean().notNull(),
    task: text().notNull(),
    cwd: text(),
    windowFolder: text(),
    status: text({ enum: runStatuses }).notNull(),
    pid: integer(),
    stopRequested: boolean().notNull().default(false),
    /** Why it never started. */
    refusal: json().$type<Refusal>(),
    /** What the runner reported. It is set once, with the notice, so a repeated report changes nothing. */
    outcome: json().$type<Outcome>(),
    late: boolean().notNull().default(false),
    startedAt: time().notNull(),
    deadline: time().notNull(),
    endedAt: time(),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.id] }),
    index("runs_live").on(t.workspaceId, t.runnerId).where(sql`${t.endedAt} is null`),
    index("runs_agent").on(t.agentId, t.id),
    index("runs_user").on(t.userId, t.id),
    index("runs_spawner").on(t.spawnerUserId, t.id),
    index("runs_agentless").on(t.workspaceId, sql`lower(${t.name})`, t.id).where(sql`${t.agentId} is null`),
    index("runs_halted").on(t.agentId, t.endedAt).where(sql`${t.stopRequested} or ${t.refusal} is not null`),
  ],
);
