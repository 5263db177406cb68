import { z } from "zod";
import { taskStatuses } from "../../../drizzle/tasks.ts";
import * as field from "../../core/fields.ts";
import { defineOperation } from "../operation.ts";
import { selectTasks } from "../tasks/records.ts";
import { shownTask, showTask } from "../tasks/task.ts";
import { unfinished } from "../tasks/transitions.ts";
import { latestTasks } from "./recent.ts";

/** About as many as a picture can show, and as fit in a result. */
const MOST_TASKS = 120;
const TITLE_SHOWN = 80;
/** How many of each status are looked through. Ended tasks matter only while they are news. */
const LOOK_BACK = { unfinished: 2000, ended: 20 };

export const getTaskGraph = defineOperation({
  name: "get_task_graph",
  description: `Gives the newest tasks that depend on others, the unfinished first, and those they depend on: ${MOST_TASKS} at most.`,
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({}),
  output: z.object({
    tasks: z.array(
      shownTask.pick({ id: true, title: true, status: true, assignee: true }).extend({
        depends_on: z.array(field.id).describe("Those of its dependencies that are in this result"),
      }),
    ),
    more: z.boolean(),
  }),
  async handler({ broker, principal: { workspaceId } }) {
    const { sql } = broker.db;
    const byStatus = await Promise.all(
      taskStatuses.map((status) => {
        const open = unfinished.includes(status);
        return sql<{ open: boolean; ids: number[] }[]>`
          select ${open}::bool as open, to_json(id || depends_on[:${MOST_TASKS}::int]) as ids
          from (${latestTasks(sql, workspaceId, status, open ? LOOK_BACK.unfinished : LOOK_BACK.ended)}) latest
          where depends_on <> '{}' order by id desc limit ${MOST_TASKS}`;
      }),
    );
    const wanted = byStatus
      .flat()
      .sort((a, b) => Number(b.open) - Number(a.open) || (b.ids[0] ?? 0) - (a.ids[0] ?? 0))
      .flatMap(({ ids }) => ids);
    const all = [...new Set(wanted)];
    const shown = all.slice(0, MOST_TASKS);
    const found = await selectTasks(
      sql,
      sql`select * from tasks where workspace_id = ${workspaceId} and id = any(${shown}::bigint[])`,
    );
    const tasks = found.map(showTask).map(({ id, title, status, assignee, depends_on = [] }) => ({
      ...{ id, title: title.slice(0, TITLE_SHOWN).toWellFormed(), status, assignee },
      depends_on: depends_on.filter((other) => shown.includes(other)),
    }));
    return { tasks, more: all.length > shown.length };
  },
});
