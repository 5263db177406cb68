import { BrokerError } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { limits } from "../../../core/limits.ts";
import { type CallersBoard, requireEditor, requireManager } from "../act.ts";
import { invalidTransition, log, set } from "../board.ts";
import { isHeldBy, type Task } from "../task.ts";

type Edits = Partial<Pick<Task, "title" | "description" | "priority" | "metadata">>;

/** A null removes its key. */
function merge(stored: Task["metadata"], given: Record<string, unknown>) {
  const merged = Object.fromEntries(Object.entries({ ...stored, ...given }).filter(([key]) => given[key] !== null));
  if (field.metadata.safeParse(merged).success) return merged;
  throw new BrokerError(
    "too_large",
    `Merged, "metadata" would be over its limit of ${limits.metadata} characters. Set keys to null to remove them.`,
  );
}

/** Changes the fields that have no bearing on the status. */
export function edit(board: CallersBoard, task: Task, { title, description, priority, metadata }: Edits): void {
  const { actor } = board;
  if (priority) requireManager(actor, task, "reprioritise");
  if (title || description || (metadata && !isHeldBy(task, actor))) requireEditor(actor, task);

  const wanted = { title, description, priority, metadata: metadata && merge(task.metadata, metadata) };
  const edits = Object.entries(wanted).filter(
    ([key, value]) => value !== undefined && JSON.stringify(value) !== JSON.stringify(task[key as keyof Edits]),
  );
  if (edits.length === 0) return;
  if (task.status === "completed") throw invalidTransition(task, "be edited", "You can still add a note.");
  set(board, task, Object.fromEntries(edits));
  log(board, task, "edited", edits.map(([key]) => (key === "priority" ? `priority: ${priority}` : key)).join(", "));
}
