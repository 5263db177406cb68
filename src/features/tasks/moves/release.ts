import { type CallersBoard, manages } from "../act.ts";
import { requeue } from "../board.ts";
import { label, tell } from "../notices.ts";
import { isHeldBy, type Task } from "../task.ts";
import { notHolder } from "./holder.ts";

/** The holder gives a task back, or a manager takes it away. Neither uses up a retry. */
export function release(board: CallersBoard, task: Task): void {
  const { actor } = board;
  if (!isHeldBy(task, actor) && !manages(actor, task)) throw notHolder(task);
  tell(board, task.assigneeId, `${label(task)} was taken from you by ${actor.name}. Stop working on it.`);
  requeue(board, task, "released");
}
