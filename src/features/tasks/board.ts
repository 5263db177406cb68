import { BrokerError } from "../../core/errors.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Broker } from "../broker.ts";
import type { Agent } from "../operation.ts";
import { queueOf, type Task } from "./task.ts";
import { type Status, transitions } from "./transitions.ts";

export const changes = [
  "created",
  "blocked",
  "unblocked",
  "claimed",
  "released",
  "completed",
  "failed",
  "retried",
  "timed_out",
  "lost",
  "cancelled",
  "reopened",
  "assigned",
  "edited",
  "note",
] as const;

export type Change = (typeof changes)[number];

/**
 * One transaction's changes to a workspace's tasks. The rules change tasks in memory and everything is written at
 * once, so the board lock is held for the same few round trips however many tasks a change reaches.
 */
export interface Board {
  broker: Broker;
  tx: Tx;
  workspace: number;
  now: Date;
  /** Absent when the broker itself acts. */
  actor: Agent | undefined;
  /** Each task that changed, and how it was before. A new one was nothing. */
  touched: Map<Task, Task | undefined>;
  events: { task_id: number; change: Change; note: string | undefined }[];
  notices: { to: number; content: string }[];
}

/** Needs the board lock. */
export function openBoard(broker: Broker, tx: Tx, workspace: number, actor?: Agent): Board {
  return { broker, tx, workspace, now: broker.clock.now(), actor, touched: new Map(), events: [], notices: [] };
}

export function log(board: Board, task: Task, change: Change, note?: string): void {
  board.events.push({ task_id: task.id, change, note });
}

function apply(board: Board, task: Task, fields: Partial<Task>) {
  const before = { ...task };
  if (!board.touched.has(task)) board.touched.set(task, before);
  Object.assign(task, fields);
  if (task.status !== before.status || queueOf(task) !== queueOf(before)) task.movedAt = board.now;
}

/** Changes anything but the status. */
export const set: (board: Board, task: Task, fields: Partial<Omit<Task, "status">>) => void = apply;

export function invalidTransition(task: Task, wanted: string, advice?: string): BrokerError {
  const reopen = transitions[task.status].pending === "reopen" ? 'A manager can reopen it with status "pending".' : "";
  const next = advice ?? (task.status === "completed" ? "Create a new task instead." : reopen);
  const message = `Task #${task.id} is ${task.status}, so it cannot ${wanted}. ${next}`;
  return new BrokerError("invalid_transition", message.trim(), { status: task.status });
}

/** The one way a status changes. */
export function move(board: Board, task: Task, status: Status, change: Change, note?: string): void {
  if (!transitions[task.status][status]) throw invalidTransition(task, `become ${status}`);
  apply(board, task, { status, deadline: null });
  log(board, task, change, note);
}

export const unassigned = { assigneeId: null, assignee: null, assignerId: null, assigneePruned: false };

/** Every return to `pending`. It keeps the role that the task is for. */
export function requeue(board: Board, task: Task, change: Change, note?: string): void {
  move(board, task, "pending", change, note);
  set(board, task, { ...unassigned, result: null });
}
