import { later } from "../../../core/clock.ts";
import { BrokerError } from "../../../core/errors.ts";
import { pausedError } from "../../oversight/paused.ts";
import type { Actor, CallersBoard } from "../act.ts";
import { move, set } from "../board.ts";
import { isHeldBy, nameIds, queueOf, queuesOf, showTask, type Task } from "../task.ts";

function obstacle(task: Task, actor: Actor): string | undefined {
  if (task.status === "blocked") return `is blocked by ${nameIds(task.blockedBy)}`;
  if (task.status === "in_progress") return `is held by ${task.assignee}`;
  if (task.status !== "pending") return `is ${task.status}`;
  if (queuesOf(actor).includes(queueOf(task))) return undefined;
  if (task.assigneePruned)
    return `is assigned to an earlier agent named ${task.assignee}, until a manager reassigns it`;
  return task.assignee ? `is assigned to ${task.assignee}` : `is for a ${task.forRole}, and you are a ${actor.role}`;
}

function notClaimable(task: Task, reason: string): BrokerError {
  const { status, assignee, for_role, blocked_by } = showTask(task);
  const message = `Task #${task.id} ${reason}. claim_task without task_id gives one that you can take.`;
  return new BrokerError("task_not_claimable", message, { status, assignee, for_role, blocked_by });
}

export function requireAbleToClaim(actor: Actor): void {
  if (actor.paused) throw pausedError(actor.paused);
  // It left while this call waited for the lock, and nothing would release what it claimed now.
  if (actor.leftAt)
    throw new BrokerError("not_registered", `${actor.name} has just left. Call register, then try again.`);
}

/** Makes the caller the holder, unless it already is. */
export function claim(board: CallersBoard, task: Task): void {
  const { actor, now } = board;
  if (isHeldBy(task, actor)) return;
  requireAbleToClaim(actor);
  const reason = obstacle(task, actor);
  if (reason) throw notClaimable(task, reason);

  const { [actor.id]: _earlier, ...finishes } = task.finishes;
  move(board, task, "in_progress", "claimed");
  set(board, task, {
    assigneeId: actor.id,
    assignee: actor.name,
    assignerId: null,
    attempt: task.attempt + 1,
    deadline: task.timeoutMs === null ? null : later(now, task.timeoutMs),
    finishes,
  });
}
