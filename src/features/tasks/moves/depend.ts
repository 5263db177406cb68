import { BrokerError } from "../../../core/errors.ts";
import type { Sql } from "../../../db/pool.ts";
import { type CallersBoard, requireEditor } from "../act.ts";
import { type Board, invalidTransition, log, move, set } from "../board.ts";
import { taskNotFound } from "../records.ts";
import { nameIds, type Task } from "../task.ts";
import type { Status } from "../transitions.ts";

/** Keeps a task that nobody holds `blocked` exactly while something blocks it. */
export function followBlockers(board: Board, task: Task): void {
  const waits = task.blockedBy.length > 0;
  if (task.status === "pending" && waits) move(board, task, "blocked", "blocked");
  else if (task.status === "blocked" && !waits) move(board, task, "pending", "unblocked");
}

type Dependency = { id: number; status: Status | null };

export const selectDependencies = (sql: Sql, workspace: number, ids: number[]) => sql<Dependency[]>`
  select id, (select status from tasks t where workspace_id = ${workspace} and t.id = wanted.id)
  from unnest(${[...new Set(ids)]}::bigint[]) wanted(id)`;

/** Checks that the tasks exist, and gives the fields of one that depends on them. */
export function dependingOn(dependencies: Dependency[]) {
  const missing = dependencies.find(({ status }) => status === null);
  if (missing) throw taskNotFound(missing.id);
  return {
    dependsOn: dependencies.map(({ id }) => id),
    blockedBy: dependencies.filter(({ status }) => status !== "completed").map(({ id }) => id),
  };
}

/** Which of `ids` are the task or wait for it. A completed task waits for nothing, so open blockers are all it follows. */
const waitingFor = ({ tx, workspace }: Board, task: Task, ids: number[]) => tx.sql<{ id: number }[]>`
  with recursive waiting(id) as (
    select ${task.id}::bigint
    union
    select b.task_id from waiting, lateral (
      select task_id from task_blockers where workspace_id = ${workspace} and blocker_id = waiting.id offset 0
    ) b
  )
  select id from waiting where id = any(${ids}::bigint[]) limit 1`;

export async function depend(board: CallersBoard, task: Task, ids: number[]): Promise<void> {
  requireEditor(board.actor, task);
  if (String([...new Set(ids)]) === String(task.dependsOn)) return;
  if (task.status !== "pending" && task.status !== "blocked") {
    const advice = task.status === "in_progress" ? 'Release it in the same call, with status "pending".' : undefined;
    throw invalidTransition(task, "change its dependencies", advice);
  }
  const [dependencies, [circular]] = await board.tx.sql.batch([
    selectDependencies(board.tx.sql, board.workspace, ids),
    waitingFor(board, task, ids),
  ]);
  if (circular) {
    const other = circular.id === task.id ? "itself" : `#${circular.id}, which waits for it`;
    throw new BrokerError("dependency_cycle", `Task #${task.id} cannot depend on ${other}. Leave that one out.`);
  }
  set(board, task, dependingOn(dependencies));
  log(board, task, "edited", `depends_on: ${nameIds(task.dependsOn) || "nothing"}`);
  followBlockers(board, task);
}
