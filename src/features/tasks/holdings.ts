import { z } from "zod";
import { taskStatuses } from "../../../drizzle/tasks.ts";
import * as field from "../../core/fields.ts";
import { alongIndexes } from "../../db/locks.ts";
import type { Queries } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Broker } from "../broker.ts";
import type { Agent } from "../operation.ts";
import { type Board, openBoard } from "./board.ts";
import { lose } from "./moves/lose.ts";
import { tell } from "./notices.ts";
import { heldRows, selectTasks } from "./records.ts";
import { save } from "./save.ts";
import { agentQueue, nameIds } from "./task.ts";
import type { Status } from "./transitions.ts";

export const taskInBrief = z.object({ id: field.id, title: z.string(), status: z.enum(taskStatuses) });

type Brief = z.infer<typeof taskInBrief>;

/** The first tasks of each of some agents: by status in the order given, then by id. */
export async function tasksOf(
  { sql }: Queries,
  workspace: number,
  agentIds: number[],
  statuses: Status[],
  limit: number,
) {
  const rows = await alongIndexes(
    sql,
    sql<(Brief & { agent: number })[]>`
      select agent, t.id, t.title, t.status from unnest(${agentIds}::int[]) as agent, lateral (
        select t.* from unnest(${statuses}::text[]::task_status[]) with ordinality as wanted(status, n), lateral (
          select id, title, status from tasks
          where workspace_id = ${workspace} and queue = 'agent:' || agent
            and status >= wanted.status and status <= wanted.status
          order by status, id limit ${limit}
        ) t order by n, id limit ${limit}
      ) t`,
  );
  const byAgent = new Map<number, Brief[]>();
  for (const { agent, ...task } of rows) byAgent.set(agent, [...(byAgent.get(agent) ?? []), task]);
  return byAgent;
}

/** An unclaimed task keeps its assignee, so its creator has to decide what becomes of it. */
async function tellCreators(board: Board, agent: Pick<Agent, "id" | "name">, what: string) {
  const waiting = await board.tx.sql<{ creator: number; ids: number[]; total: number }[]>`
    select creator_id as creator, to_json((array_agg(id order by id))[1:20]) as ids, count(*) as total from (
      select id, creator_id from tasks
      where workspace_id = ${board.workspace} and queue = ${agentQueue(agent.id)}
        and status between 'blocked' and 'pending'
      order by status, id offset 0
    ) unclaimed
    where creator_id <> ${agent.id} and (select standing_on from agents where id = ${agent.id}) is null
    group by creator_id`;
  for (const { creator, ids, total } of waiting) {
    tell(
      board,
      creator,
      `${agent.name} ${what}, and is still assigned your ${nameIds(ids, total)}. update_task can reassign.`,
    );
  }
}

/** Takes back the tasks of an agent that is leaving, and gives their ids. Needs the board lock. */
export async function releaseAllTasks(broker: Broker, tx: Tx, agent: Agent, actor?: Agent): Promise<number[]> {
  const board = openBoard(broker, tx, agent.workspaceId, actor);
  const [held] = await Promise.all([
    selectTasks(tx.sql, heldRows(tx.sql, agent.workspaceId, agent.id), { texts: true }),
    tellCreators(board, agent, "has left"),
  ]);
  for (const task of held) await lose(board, task);
  await save(board);
  return held.map(({ id }) => id);
}

/** Whoever next takes a pruned agent's name inherits none of its tasks. Needs the board lock. */
export async function tellOfPruning(broker: Broker, tx: Tx, agent: Pick<Agent, "id" | "name" | "workspaceId">) {
  const board = openBoard(broker, tx, agent.workspaceId);
  await tellCreators(board, agent, "is gone for good");
  await save(board);
}
