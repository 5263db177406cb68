import { inArray } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import { taskStatuses } from "../../../drizzle/tasks.ts";
import { BrokerError, type ErrorCode } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { unlessEmpty } from "../../core/results.ts";
import type { Sql } from "../../db/pool.ts";
import { resetWakes } from "../inbox/wakes.ts";
import { defineOperation } from "../operation.ts";
import { act, type Caller, type CallersBoard, manages } from "./act.ts";
import { assignee, findTarget, type Target } from "./assignee.ts";
import { invalidTransition, log, set } from "./board.ts";
import { assign, requirePlanning } from "./moves/assign.ts";
import { cancel } from "./moves/cancel.ts";
import { claim } from "./moves/claim.ts";
import { complete } from "./moves/complete.ts";
import { depend } from "./moves/depend.ts";
import { edit } from "./moves/edit.ts";
import { fail } from "./moves/fail.ts";
import { isRepeat, requireHolder } from "./moves/holder.ts";
import { release } from "./moves/release.ts";
import { reopen } from "./moves/reopen.ts";
import { found, readyRows, selectDependents, selectTask } from "./records.ts";
import {
  isHeldBy,
  nameIds,
  priority,
  queueOf,
  queuesOf,
  shownTask,
  showTask,
  statusSpellings,
  type Task,
  title,
} from "./task.ts";
import { hasEnded } from "./transitions.ts";

const input = z.object({
  task_id: field.id,
  status: z.enum(taskStatuses).meta(statusSpellings).optional(),
  result: field.longText.optional().describe("The text itself, or a pushed branch and commit: nobody sees your disk"),
  note: field.longText.optional(),
  assignee: assignee.optional().describe("A name, role:ROLE or none"),
  priority: priority.optional(),
  title: title.optional(),
  description: field.longText.optional(),
  depends_on: field.ids.optional(),
  metadata: field.metadata.optional().describe("Merged"),
});

type Update = z.output<typeof input>;

const finishes = ({ status }: Update) => status === "completed" || status === "failed";

/** All that the update can need, asked for at once. */
function read(sql: Sql, { agent }: Caller, args: Update) {
  const { workspaceId } = agent;
  const { task_id, status } = args;
  const woken = () => sql`
    select from wakes where in_a_row > 0 and agent_id = any(array[
      ${agent.id}::int, (select creator_id from tasks where workspace_id = ${workspaceId} and id = ${task_id})
    ])`;
  return [
    selectTask(sql, workspaceId, task_id),
    status === "completed" || status === "cancelled" ? selectDependents(sql, workspaceId, task_id) : undefined,
    status === "completed" ? woken() : undefined,
    finishes(args) ? sql`select from (${readyRows(sql, agent, 2)}) ready where id <> ${task_id}` : undefined,
  ] as const;
}

/** A task is first put back, then changed, then taken or ended, so that one call can reopen it for someone else. */
async function update(board: CallersBoard, task: Task, dependents: Task[], args: Update, target?: Target) {
  const { status, result, note, depends_on } = args;
  const before = task.status;
  if (note) log(board, task, "note", note);
  if (result && !finishes(args)) {
    log(board, task, "note", result);
    if (isHeldBy(task, board.actor)) set(board, task, { result });
  }
  // Who holds it is settled before any edit: a claimant may set its metadata, and a late report is refused as late.
  if (!target && !depends_on) {
    const unclaimed = before === "pending" || before === "blocked";
    if (status === "in_progress" || (status === "completed" && unclaimed)) claim(board, task);
    else if (status === "completed" || status === "failed") requireHolder(task, board.actor, status);
  }
  edit(board, task, args);

  if (status === "pending" && before === "in_progress") release(board, task);
  else if (status === "pending" && hasEnded(task)) reopen(board, task);
  if (target) assign(board, task, target);
  if (depends_on) await depend(board, task, depends_on);
  if (target || depends_on) await requirePlanning(board, task);

  if (status === "completed") return complete(board, task, dependents, result);
  if (status === "in_progress") claim(board, task);
  else if (status === "failed") await fail(board, task, result);
  else if (status === "cancelled") cancel(board, task, dependents);
  else if (status === "blocked" && task.status !== "blocked") {
    throw invalidTransition(task, "be set to blocked", "Only depends_on blocks a task. Add a note, or release it.");
  } else if (status === "pending" && before === "blocked" && task.status === "blocked") {
    throw invalidTransition(task, "become pending", `It waits for ${nameIds(task.blockedBy)}.`);
  }
  return [];
}

/** An agent gets no notice of its role's tasks while it holds one, so it has to hear of them as it finishes. */
function nextStep({ actor, touched }: CallersBoard, task: Task, args: Update, othersWereReady: boolean) {
  if (args.result && isHeldBy(task, actor)) return 'You still hold it. To finish, set status "completed".';
  if (!finishes(args) || actor.person) return undefined;
  const mayTake = (other: Task) => other.status === "pending" && queuesOf(actor).includes(queueOf(other));
  return othersWereReady || [...touched.keys()].some(mayTake) ? "A task is ready for you: call claim_task." : undefined;
}

const refusalsOfLateWork: ErrorCode[] = ["not_task_holder", "task_not_claimable", "invalid_transition", "paused"];

/** A refused call changes nothing, but the work that it reported is not thrown away. */
async function keepResult(caller: Caller, { task_id, result }: Update, error: unknown): Promise<never> {
  if (!result || !(error instanceof BrokerError) || !refusalsOfLateWork.includes(error.code)) throw error;
  await act(
    caller,
    (sql) => [selectTask(sql, caller.agent.workspaceId, task_id)],
    (board, [rows]) => log(board, found(rows, task_id), "note", result),
  );
  throw new BrokerError(error.code, `${error.message} Your result is kept as a note.`, error.details);
}

export const updateTask = defineOperation({
  name: "update_task",
  description:
    "End a task you hold (completed or failed, with result), release it (pending), or add a note. Its creator or a supervisor can also edit, reassign, cancel and reopen (pending).",
  tool: { destructive: true, alwaysLoad: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input,
  output: z.object({ task: shownTask, unblocked: z.array(field.id).optional(), hint: z.string().optional() }),
  async handler(call, args) {
    const target = args.assignee ? await findTarget(call, args.assignee) : undefined;
    return act(
      call,
      (sql) => [...read(sql, call, args)],
      async (board, [rows, dependents = [], woken = [], ready = []]) => {
        const { actor, tx, workspace } = board;
        const task = found(rows, args.task_id);
        if (isRepeat(task, actor, args.status)) {
          return { task: showTask(task), hint: `You had already reported it ${args.status}, so nothing changed.` };
        }
        // A worker that names itself as it takes or ends a task asks for no reassignment.
        const restated =
          target?.agent?.id === actor.id && (args.status === "in_progress" || finishes(args)) && !manages(actor, task);
        const unblocked = await update(board, task, dependents, args, restated ? undefined : target);
        if (woken.length > 0 && task.creatorId !== actor.id) {
          await resetWakes(tx, workspace, inArray(agents.id, [actor.id, task.creatorId]));
        }
        const hint = nextStep(board, task, args, ready.length > 0);
        return { task: showTask(task), unblocked: unlessEmpty(unblocked), hint };
      },
    ).catch((error) => keepResult(call, args, error));
  },
});
