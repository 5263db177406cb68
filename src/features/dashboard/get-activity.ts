import { and, desc, eq, gt, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { messages } from "../../../drizzle/messages.ts";
import { tasks } from "../../../drizzle/tasks.ts";
import { SECOND } from "../../core/clock.ts";
import * as field from "../../core/fields.ts";
import type { Queries } from "../../db/pool.ts";
import { visibleTo } from "../messages/visibility.ts";
import { defineOperation } from "../operation.ts";
import { RECENT } from "./recent.ts";

const STEPS = 60;

const series = z.object({
  counts: z.array(z.int()).describe("One for each step, the current one last"),
  counted_since: field.time.optional().describe(`Present when the newest ${RECENT} reach back only this far`),
});

/** Counts by step. `newest` gives the time of each of the newest rows as `at`, and whether it counts as `shown`. */
async function countBySteps({ orm }: Queries, newest: SQL, start: Date, stepSeconds: number) {
  const rows = await orm
    .select({
      step: sql<number>`floor(date_part('epoch', at - ${start}::timestamptz) / ${stepSeconds})::int`,
      shown: sql<number>`count(*) filter (where shown)`,
      read: sql<number>`count(*)`,
      oldest: sql<Date>`min(at)`,
    })
    .from(sql`(${newest} limit ${RECENT}) newest`)
    .groupBy(sql`1`)
    .orderBy(sql`1`);
  const [first] = rows;
  const cut = first && rows.reduce((sum, row) => sum + row.read, 0) === RECENT;
  return {
    counts: Array.from({ length: STEPS }, (_, step) => rows.find((row) => row.step === step)?.shown ?? 0),
    counted_since: cut ? first.oldest.toISOString() : undefined,
  };
}

export const getActivity = defineOperation({
  name: "get_activity",
  description: `Counts the messages that you may read, and completed tasks, in ${STEPS} steps of time up to now.`,
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({ minutes: z.int().min(1).max(10_080).default(60).describe("How far back") }),
  output: z.object({ start: field.time, step_seconds: z.int(), messages: series, completed_tasks: series }),
  async handler({ broker: { db, clock }, principal }, { minutes }) {
    const stepSeconds = (minutes * 60) / STEPS;
    const step = stepSeconds * SECOND;
    // On whole steps, so that the bars stay the same from one reading to the next.
    const start = new Date((Math.floor(clock.now().getTime() / step) + 1 - STEPS) * step);
    const sent = sql`
      select ${messages.sentAt} as at, ${visibleTo(principal)} as shown from ${messages}
      where ${and(eq(messages.workspaceId, principal.workspaceId), gt(messages.sentAt, start))}
      order by ${desc(messages.sentAt)}`;
    const done = sql`
      select ${tasks.movedAt} as at, true as shown from ${tasks}
      where ${and(eq(tasks.workspaceId, principal.workspaceId), gt(tasks.movedAt, start))} and status = 'completed'
      order by ${desc(tasks.movedAt)}`;
    const [mail, work] = await Promise.all([
      countBySteps(db, sent, start, stepSeconds),
      countBySteps(db, done, start, stepSeconds),
    ]);
    return { start: start.toISOString(), step_seconds: stepSeconds, messages: mail, completed_tasks: work };
  },
});
