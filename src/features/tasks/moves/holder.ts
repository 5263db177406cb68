import { BrokerError } from "../../../core/errors.ts";
import type { Actor, CallersBoard } from "../act.ts";
import { invalidTransition, set } from "../board.ts";
import { isHeldBy, type Task } from "../task.ts";
import { hasEnded } from "../transitions.ts";

export function notHolder({ id, status, assignee }: Task): BrokerError {
  const state = status === "in_progress" ? `${assignee} holds it` : `it is already ${status}`;
  return new BrokerError("not_task_holder", `You do not hold task #${id}: ${state}. Stop working on it.`, {
    status,
    assignee: assignee ?? undefined,
  });
}

/** Whether the caller's last claim of the task already ended this way. */
export const isRepeat = (task: Task, actor: Actor, status: string | undefined) =>
  status !== undefined && task.finishes[actor.id] === status;

export function requireHolder(task: Task, actor: Actor, status: "completed" | "failed"): void {
  if (isHeldBy(task, actor)) return;
  const endedByOthers = hasEnded(task) && task.attempt > 0 && task.finishes[actor.id] !== task.status;
  if (task.status === "in_progress" || endedByOthers) throw notHolder(task);
  throw invalidTransition(task, `become ${status}`, hasEnded(task) ? undefined : "Only its holder can fail it.");
}

/** What completing and failing share: only the holder may, and the board remembers that it did. */
export function finish(board: CallersBoard, task: Task, status: "completed" | "failed", result?: string): void {
  const { actor } = board;
  requireHolder(task, actor, status);
  set(board, task, { finishes: { ...task.finishes, [actor.id]: status }, result: result ?? task.result });
}
