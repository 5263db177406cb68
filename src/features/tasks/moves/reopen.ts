import { type CallersBoard, requireManager } from "../act.ts";
import { requeue, set } from "../board.ts";
import type { Task } from "../task.ts";
import { followBlockers } from "./depend.ts";

/** Starts a failed or cancelled task afresh, with all its retries. */
export function reopen(board: CallersBoard, task: Task): void {
  requireManager(board.actor, task, "reopen");
  requeue(board, task, "reopened");
  set(board, task, { failures: 0, losses: 0 });
  followBlockers(board, task);
}
