import { raiseAlert } from "../../oversight/alerts.ts";
import type { CallersBoard } from "../act.ts";
import { type Board, move, requeue, set } from "../board.ts";
import { label, tell, tellEnded } from "../notices.ts";
import { selectDependents } from "../records.ts";
import type { Task } from "../task.ts";
import { finish } from "./holder.ts";

/** Tells the creator's user. `what` holds names only, since an alert may leave for a webhook. */
export function alertAbout({ tx, workspace, now }: Board, task: Task, kind: string, what: string) {
  const about = { userId: task.creatorUserId, agent: task.assignee ?? undefined };
  return raiseAlert(tx, { workspaceId: workspace, at: now, kind, text: `Task #${task.id} ${what}.`, ...about });
}

export async function failForGood(board: Board, task: Task, why: string): Promise<void> {
  move(board, task, "failed", "failed", task.result ?? why);
  const [dependents] = await Promise.all([
    selectDependents(board.tx.sql, board.workspace, task.id),
    alertAbout(board, task, "task_failed", `failed: ${why}`),
  ]);
  tellEnded(board, task, `failed: ${why}`, dependents);
}

/** Counts a failure, and says whether a retry is left for it. */
function mayRetry(board: Board, task: Task): boolean {
  set(board, task, { failures: task.failures + 1 });
  return task.failures <= task.retries;
}

export async function fail(board: CallersBoard, task: Task, result?: string): Promise<void> {
  finish(board, task, "failed", result);
  if (mayRetry(board, task)) requeue(board, task, "retried", task.result ?? undefined);
  else await failForGood(board, task, `${board.actor.name} could not finish it, and no retries are left`);
}

export async function timeOut(board: Board, task: Task): Promise<void> {
  const why = `${task.assignee} ran out of time`;
  tell(board, task.assigneeId, `${label(task)} timed out, and you no longer hold it.`);
  if (mayRetry(board, task)) requeue(board, task, "timed_out", why);
  else await failForGood(board, task, `${why}, and no retries are left`);
}
