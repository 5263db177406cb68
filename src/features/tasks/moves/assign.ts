import { BrokerError } from "../../../core/errors.ts";
import { keyOf } from "../../../core/names.ts";
import { isStrict, refuseOutOfReach } from "../../agents/role-rules.ts";
import { type CallersBoard, requireManager } from "../act.ts";
import type { Target } from "../assignee.ts";
import { invalidTransition, log, set, unassigned } from "../board.ts";
import { queueOf, type Task } from "../task.ts";
import { hasEnded } from "../transitions.ts";
import { release } from "./release.ts";

/** The fields that mean a task for a target. Naming an agent keeps the role, for when the task comes back. */
export function meantFor({ actor }: CallersBoard, { agent, role }: Target) {
  const targetRole = agent?.role ?? role;
  if (targetRole) refuseOutOfReach(actor, targetRole);
  if (!agent) return { ...unassigned, forRole: role ?? null };
  return { ...unassigned, assigneeId: agent.id, assignee: agent.name, assignerId: actor.id };
}

export function assign(board: CallersBoard, task: Task, target: Target): void {
  requireManager(board.actor, task, "reassign");
  if (hasEnded(task)) throw invalidTransition(task, "be reassigned");
  const fields = meantFor(board, target);
  if (queueOf({ ...task, ...fields }) === queueOf(task)) return;
  if (task.status === "in_progress") release(board, task);
  set(board, task, fields);
  log(board, task, "assigned", task.assignee ?? (task.forRole ? `role:${task.forRole}` : "none"));
}

/** A strict product-manager gives a developer nothing that has not been planned. */
export async function requirePlanning({ tx, actor }: CallersBoard, task: Task): Promise<void> {
  if (!isStrict(actor, "product-manager") || task.dependsOn.length > 0) return;
  const [assignee] = await tx.sql<{ role: string }[]>`select role from agents where id = ${task.assigneeId}`;
  if (keyOf(assignee?.role ?? task.forRole ?? "") !== "developer") return;
  throw new BrokerError(
    "role_rule",
    "A developer's task must depend on an earlier task. Give the planner a task first, and name it in depends_on.",
  );
}
