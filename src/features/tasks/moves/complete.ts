import type { CallersBoard } from "../act.ts";
import { move, set } from "../board.ts";
import { tellEnded } from "../notices.ts";
import type { Task } from "../task.ts";
import { claim } from "./claim.ts";
import { followBlockers } from "./depend.ts";
import { finish } from "./holder.ts";

/** Gives the ids of the dependents that now have nothing left to wait for. */
export function complete(board: CallersBoard, task: Task, dependents: Task[], result?: string): number[] {
  // Work finished after a long absence counts, if nobody took it over.
  if (task.status === "pending" || task.status === "blocked") claim(board, task);
  finish(board, task, "completed", result);
  move(board, task, "completed", "completed");
  tellEnded(board, task, `was completed by ${board.actor.name}`, dependents);

  for (const dependent of dependents) {
    set(board, dependent, { blockedBy: dependent.blockedBy.filter((id) => id !== task.id) });
    followBlockers(board, dependent);
  }
  return dependents.filter(({ status }) => status === "pending").map(({ id }) => id);
}
