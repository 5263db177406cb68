import { type Board, requeue, set } from "../board.ts";
import { label, tell } from "../notices.ts";
import type { Task } from "../task.ts";
import { alertAbout, failForGood } from "./fail.ts";

/** A task that outlasts this many holders may be what ends them. */
const LAST_LOSS = 3;

/** Takes a task from a holder that has left. */
export async function lose(board: Board, task: Task): Promise<void> {
  const why = `${task.assignee} left while holding it`;
  tell(board, task.assigneeId, `${label(task)} was released when you left, and you no longer hold it.`);
  set(board, task, { losses: task.losses + 1 });
  if (task.losses >= LAST_LOSS) return failForGood(board, task, `${why}, which is its third loss`);

  const what = `is pending again: ${why}`;
  if (task.creatorId !== task.assigneeId) tell(board, task.creatorId, `${label(task)} ${what}.`);
  await alertAbout(board, task, "task_lost", what);
  requeue(board, task, "lost", why);
}
