import { type CallersBoard, requireManager } from "../act.ts";
import { move } from "../board.ts";
import { label, tell, tellEnded } from "../notices.ts";
import type { Task } from "../task.ts";

export function cancel(board: CallersBoard, task: Task, dependents: Task[]): void {
  requireManager(board.actor, task, "cancel");
  if (task.status === "cancelled") return;
  const how = `was cancelled by ${board.actor.name}`;
  if (task.status === "in_progress") tell(board, task.assigneeId, `${label(task)} ${how}. Stop working on it.`);
  move(board, task, "cancelled", "cancelled");
  tellEnded(board, task, how, dependents);
}
