import { z } from "zod";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { page, present } from "../../core/results.ts";
import { alongIndexes } from "../../db/locks.ts";
import { defineOperation } from "../operation.ts";
import { type Change, changes } from "./board.ts";
import { found, selectTask } from "./records.ts";
import { shownTask, showTask, type Task } from "./task.ts";
import { hasEnded } from "./transitions.ts";
import { onTask } from "./waiters.ts";

interface Event {
  id: number;
  at: string;
  by: string;
  change: Change;
  note: string | null;
}

export const watchTask = defineOperation({
  name: "watch_task",
  description:
    "Read a task in full, with its events. With wait, returns when it ends or, given after, on any later event.",
  tool: { readOnly: true },
  access: { scope: "read", agent: "optional", pinned: true },
  input: z.object({ task_id: field.id, wait: field.wait, after: field.id.optional().describe("An event id") }),
  output: z.object({
    task: shownTask,
    events: z.array(
      z.object({ id: field.id, at: field.time, by: z.string(), change: z.enum(changes), note: z.string().optional() }),
    ),
    more: z.boolean().optional(),
  }),
  async handler({ broker, principal, wait }, { task_id: id, after, ...args }) {
    const { sql } = broker.db;
    const workspace = principal.workspaceId;
    const task = await wait(args.wait, {
      on: (wake) => onTask(broker, workspace, id, wake),
      async look() {
        // One statement, so that the events are those that led to the task as it is shown.
        const rows = await alongIndexes(
          sql,
          sql<(Task & { events: Event[] })[]>`
            select *, to_json(array(
              select e from (
                select id, at, actor as by, change, note from task_events
                where workspace_id = ${workspace} and task_id = ${id} and id > ${after ?? 0}
                order by id limit ${limits.page + 1}
              ) e
            )) as events from (${selectTask(sql, workspace, id)}) task`,
        );
        return found(rows, id);
      },
      done: (seen) => hasEnded(seen) || (after !== undefined && seen.events.length > 0),
    });
    const { rows, more } = page(task.events, limits.page);
    const events = rows.map((event) => present({ ...event, at: new Date(event.at) }));
    return { task: showTask(task), events, more: more || undefined };
  },
});
