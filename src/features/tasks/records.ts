import { BrokerError } from "../../core/errors.ts";
import type { Sql, Statement } from "../../db/pool.ts";
import type { Agent } from "../operation.ts";
import { agentQueue, queuesOf, type Task } from "./task.ts";

// A `lateral` with `limit` or `offset 0` pins a plan to one index lookup for each id, whatever the statistics say.

/** Reads the rows of `tasks` that `rows` selects, by id, with the names they refer to. */
export const selectTasks = (sql: Sql, rows: Statement, { texts = false } = {}) => sql<Task[]>`
  select t.workspace_id as "workspaceId", t.id, title, status, priority, creator_id as "creatorId",
    assignee_id as "assigneeId", assigner_id as "assignerId", for_role as "forRole",
    to_json(depends_on) as "dependsOn", to_json(blocked_by) as "blockedBy", retries, timeout_ms as "timeoutMs", attempt,
    failures, losses, finishes, deadline, moved_at as "movedAt", created_at as "createdAt",
    c.name as creator, c.user_id as "creatorUserId", a.name as assignee, a.pruned is true as "assigneePruned"
    ${texts ? sql`, description, result, metadata` : sql``}
  from (${rows}) t
  left join lateral (select name, user_id from agents where id = t.creator_id limit 1) c on true
  left join lateral (select name, key is null as pruned from agents where id = t.assignee_id limit 1) a on true
  order by t.id`;

/** One row with all its text, or none. */
export const selectTask = (sql: Sql, workspace: number, id: number) =>
  selectTasks(sql, sql`select * from tasks where workspace_id = ${workspace} and id = ${id}`, { texts: true });

export const taskNotFound = (id: number) =>
  new BrokerError("task_not_found", `There is no task #${id}. list_tasks shows the board.`);

export function found<Row extends Task>([task]: Row[], id: number): Row {
  if (!task) throw taskNotFound(id);
  return task;
}

/** The tasks that wait for one. */
export const selectDependents = (sql: Sql, workspace: number, id: number) =>
  selectTasks(
    sql,
    sql`
      select t.* from task_blockers b,
        lateral (select * from tasks where workspace_id = b.workspace_id and id = b.task_id limit 1) t
      where b.workspace_id = ${workspace} and b.blocker_id = ${id}`,
  );

export const heldRows = (sql: Sql, workspace: number, agentId: number) => sql`
  select * from tasks where workspace_id = ${workspace} and queue = ${agentQueue(agentId)} and status = 'in_progress'`;

/** The first few pending tasks in each queue that an agent may take from. */
export const readyRows = (sql: Sql, agent: Agent, each: number) => sql`
  select head.* from unnest(${queuesOf(agent)}::text[]) as mine(queue), lateral (
    select * from tasks where workspace_id = ${agent.workspaceId} and queue = mine.queue and status = 'pending'
    order by priority, id limit ${each}
  ) head`;
