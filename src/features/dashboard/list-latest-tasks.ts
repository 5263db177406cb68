import { z } from "zod";
import { taskStatuses } from "../../../drizzle/tasks.ts";
import * as field from "../../core/fields.ts";
import { page } from "../../core/results.ts";
import { defineOperation } from "../operation.ts";
import { selectTasks } from "../tasks/records.ts";
import { shownTask, showTask } from "../tasks/task.ts";
import { latestTasks } from "./recent.ts";

export const listLatestTasks = defineOperation({
  name: "list_latest_tasks",
  description: "Lists the tasks of one status, newest first, without their long text.",
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({
    status: z.enum(taskStatuses),
    limit: field.count(20),
    before: field.id.optional().describe("A task's id"),
  }),
  output: z.object({
    tasks: z.array(shownTask.omit({ description: true, result: true, metadata: true })),
    more: z.boolean(),
  }),
  async handler({ broker, principal }, { status, limit, before }) {
    const { sql } = broker.db;
    const found = await selectTasks(sql, latestTasks(sql, principal.workspaceId, status, limit + 1, before));
    const { rows, more } = page(found.toReversed(), limit);
    return { tasks: rows.map(showTask), more };
  },
});
