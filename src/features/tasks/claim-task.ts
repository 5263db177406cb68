import { z } from "zod";
import { stopAll } from "../../core/bus.ts";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { present } from "../../core/results.ts";
import { alongIndexes } from "../../db/locks.ts";
import type { Queries, Sql } from "../../db/pool.ts";
import { type Agent, type Call, defineOperation } from "../operation.ts";
import { act, type Caller, type CallersBoard } from "./act.ts";
import { claim, requireAbleToClaim } from "./moves/claim.ts";
import { found, heldRows, readyRows, selectTask, selectTasks } from "./records.ts";
import { isHeldBy, queuesOf, shownTask, showTask, type Task } from "./task.ts";
import { onTask, onWork } from "./waiters.ts";

type Claimant = Caller & Pick<Call, "wait">;

/** The task that the agent holds, or else the most urgent and then oldest at the heads of its queues. */
const selectNext = (sql: Sql, agent: Agent) =>
  selectTasks(
    sql,
    sql`
      select * from (
        (${heldRows(sql, agent.workspaceId, agent.id)} order by id limit 1)
        union all
        ${readyRows(sql, agent, 1)}
      ) candidate order by status = 'pending', priority, id limit 1`,
    { texts: true },
  );

function take(board: CallersBoard, task: Task) {
  const resumed = isHeldBy(task, board.actor);
  claim(board, task);
  return { task, resumed };
}

/** A waiting claimant may be paused, leave or change its role. */
const onClaimant = ({ broker: { bus }, agent: { workspaceId: workspace, id } }: Claimant, wake: () => void) =>
  stopAll(
    bus.on({ kind: "agent", workspace, id }, (hint) => hint && wake()),
    bus.on({ kind: "pause", workspace }, (hint) => hint?.name === "all" && wake()),
  );

function claimNext(call: Claimant, seconds: number) {
  const { broker } = call;
  const { workspaceId: workspace } = call.agent;
  let agent = call.agent;
  return call.wait(seconds, {
    on: (wake) =>
      stopAll(
        onWork(broker, workspace, {
          get queues() {
            return queuesOf(agent);
          },
          wake,
        }),
        onClaimant(call, wake),
      ),
    look: () =>
      act(
        call,
        (sql) => [selectNext(sql, agent)],
        async (board, [next]) => {
          const roleChanged = board.actor.role !== agent.role;
          agent = board.actor;
          requireAbleToClaim(board.actor);
          const [task] = roleChanged ? await selectNext(board.tx.sql, agent) : next;
          return task && take(board, task);
        },
      ),
    done: (taken) => taken !== undefined,
  });
}

async function claimOne(call: Claimant, id: number, seconds: number) {
  const { workspaceId: workspace } = call.agent;
  const attempt = (patient: boolean) =>
    act(
      call,
      (sql) => [selectTask(sql, workspace, id)],
      (board, [rows]) => {
        const task = found(rows, id);
        requireAbleToClaim(board.actor);
        return patient && task.status === "blocked" ? undefined : take(board, task);
      },
    );
  const taken = await call.wait(seconds, {
    on: (wake) => stopAll(onTask(call.broker, workspace, id, wake), onClaimant(call, wake)),
    look: () => attempt(seconds > 0),
    done: (outcome) => outcome !== undefined,
  });
  return taken ?? attempt(false);
}

/** Completed tasks never change, so this needs no lock. It reads one past what can fit, for the dispatcher to cut. */
async function inputsOf({ sql }: Queries, { workspaceId, dependsOn }: Task) {
  if (dependsOn.length === 0) return undefined;
  const rows = await alongIndexes(
    sql,
    sql<{ id: number; title: string; by: string; result: string | null }[]>`
    select id, title, (select name from agents where id = assignee_id) as by, result from (
      select t.*, n,
        sum(octet_length(result)) over (order by n rows between unbounded preceding and 2 preceding) as before
      from unnest(${dependsOn}::bigint[]) with ordinality as wanted(id, n), lateral (
        select id, title, assignee_id, result from tasks where workspace_id = ${workspaceId} and id = wanted.id limit 1
      ) t
    ) input where coalesce(before, 0) < ${limits.result * 4} order by n`,
  );
  return rows.map(present);
}

export const claimTask = defineOperation({
  name: "claim_task",
  description:
    "Take a task; only one agent gets it. Without task_id: the one you hold, else the most urgent you may take, else null. inputs has its dependencies' results. Finish with update_task.",
  tool: { alwaysLoad: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({ task_id: field.id.optional(), wait: field.wait.describe("Seconds to wait for one, up to 50") }),
  output: z.object({
    task: shownTask.nullable(),
    inputs: z
      .array(z.object({ id: field.id, title: z.string(), by: z.string(), result: z.string().optional() }))
      .optional(),
    resumed: z.boolean().optional(),
  }),
  async handler(call, { task_id, wait }) {
    const taken = await (task_id === undefined ? claimNext(call, wait) : claimOne(call, task_id, wait));
    if (!taken) return { task: null };
    const inputs = await inputsOf(call.broker.db, taken.task);
    return { task: showTask(taken.task), inputs, resumed: taken.resumed || undefined };
  },
});
