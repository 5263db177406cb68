import { z } from "zod";
import { taskStatuses } from "../../../drizzle/tasks.ts";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import { page } from "../../core/results.ts";
import { transactionSettings } from "../../db/locks.ts";
import type { Sql } from "../../db/pool.ts";
import { defineOperation } from "../operation.ts";
import { assignee, findAgent, findTarget, type Target } from "./assignee.ts";
import { selectTasks } from "./records.ts";
import { ANYONE, agentQueue, shownTask, showTask, statusSpellings } from "./task.ts";
import { type Status, unfinished } from "./transitions.ts";

const noTasks = Object.fromEntries(taskStatuses.map((status) => [status, 0])) as Record<Status, number>;

function isFor(sql: Sql, { agent, role }: Target) {
  if (role) return sql`lower(for_role) = ${keyOf(role)} and for_role is not null`;
  return sql`queue = ${agent ? agentQueue(agent.id) : ANYONE}`;
}

export const listTasks = defineOperation({
  name: "list_tasks",
  description: "List tasks by id, without their long text, and count the whole board by status.",
  tool: { readOnly: true },
  access: { scope: "read", agent: "optional", pinned: true },
  input: z.object({
    status: z
      .enum([...taskStatuses, "all"])
      .meta(statusSpellings)
      .optional()
      .describe("Default: the unfinished"),
    assignee: assignee.optional(),
    created_by: field.peer.optional(),
    limit: field.count(50),
    after: field.id.default(0),
  }),
  output: z.object({
    tasks: z.array(shownTask.omit({ description: true, result: true, metadata: true })),
    counts: z.record(z.enum(taskStatuses), z.int()).describe("Of the whole board, whatever the filters"),
    more: z.boolean(),
  }),
  async handler(call, { status, limit, after, ...args }) {
    const { sql } = call.broker.db;
    const { workspaceId } = call.principal;
    const target = args.assignee ? await findTarget(call, args.assignee) : undefined;
    const creator = args.created_by ? await findAgent(call, args.created_by) : undefined;
    const statuses = status === "all" ? [...taskStatuses] : status ? [status] : unfinished;

    // A page from each status, merged. Written as a range, since with "=" Postgres may walk all the tasks by id.
    // `id > 0` opens the index by status, which is only wanted when there is no narrower one.
    const matching = sql`
      select t.* from unnest(${statuses}::text[]::task_status[]) as wanted(status), lateral (
        select * from tasks
        where workspace_id = ${workspaceId} and (status, id) > (wanted.status, ${after}) and status <= wanted.status
          and ${target ? isFor(sql, target) : creator ? sql`true` : sql`id > 0`}
          and ${creator ? sql`creator_id = ${creator.id}` : sql`true`}
        order by status, id limit ${limit + 1}
      ) t order by t.id limit ${limit + 1}`;
    const [, found, totals] = await sql.batch([
      transactionSettings(sql),
      selectTasks(sql, matching),
      sql<
        { status: Status; total: number }[]
      >`select status, total from task_counts where workspace_id = ${workspaceId}`,
    ]);
    const { rows, more } = page(found, limit);
    return {
      tasks: rows.map(showTask),
      counts: { ...noTasks, ...Object.fromEntries(totals.map((row) => [row.status, row.total])) },
      more,
    };
  },
});
