import { BrokerError } from "../../core/errors.ts";
import { keyOf } from "../../core/names.ts";
import type { Sql, Statement } from "../../db/pool.ts";
import { type RowsOf, withBoardRead } from "../../db/transaction.ts";
import { decidingSession, sessionMoved } from "../agents/identify.ts";
import type { Broker } from "../broker.ts";
import type { Agent, Identity, Principal } from "../operation.ts";
import { type Board, openBoard } from "./board.ts";
import { saveAtCommit } from "./save.ts";
import type { Task } from "./task.ts";

export interface Caller {
  broker: Broker;
  principal: Principal;
  identity: Identity;
  agent: Agent;
}

/** The caller as it is under the lock, which may not be as it was when the call came in. */
export interface Actor extends Agent {
  admin: boolean;
  paused: "workspace" | "agent" | null;
}

export type CallersBoard = Board & { actor: Actor };

type Current = Pick<Actor, "role" | "strict" | "session" | "leftAt" | "paused">;

const selectCurrent = (sql: Sql, agent: Agent) => sql<Current[]>`
  select role, strict, session, left_at as "leftAt",
    case when (select paused_at from workspaces where id = a.workspace_id) is not null then 'workspace'
      when paused_at is not null then 'agent' end as paused
  from agents a where id = ${agent.id}`;

function actorOf({ principal, identity, agent }: Caller, current: Current | undefined): Actor {
  if (!current) throw new BrokerError("not_registered", "The workspace was just reset. Call register again.");
  const session = decidingSession(principal, identity);
  if (session !== undefined && session === agent.session && session !== current.session) throw sessionMoved(agent.name);
  return { ...agent, ...current, admin: principal.scope === "admin" };
}

/** A call's change to the board, in two round trips: the lock with all that `read` asks for, and the commit. */
export function act<Reads extends (Statement | undefined)[], Result>(
  caller: Caller,
  read: (sql: Sql) => [...Reads],
  decide: (board: CallersBoard, rows: RowsOf<Reads>) => Promise<Result> | Result,
): Promise<Result> {
  const { broker, agent } = caller;
  return withBoardRead(
    broker.db,
    agent.workspaceId,
    (sql) => [selectCurrent(sql, agent), ...read(sql)],
    async (tx, [[current], ...rows]) => {
      const board = { ...openBoard(broker, tx, agent.workspaceId), actor: actorOf(caller, current) };
      const result = await decide(board, rows);
      await saveAtCommit(board);
      return result;
    },
  );
}

const managingRoles = ["supervisor", "product-manager"];

export const manages = (actor: Actor, task: Task) =>
  actor.person || actor.id === task.creatorId || managingRoles.includes(keyOf(actor.role));

export function requireManager(actor: Actor, task: Task, verb: string): void {
  if (manages(actor, task)) return;
  throw new BrokerError(
    "forbidden",
    `Only ${task.creator}, a supervisor, a product-manager or a person may ${verb} task #${task.id}. Ask one, or add a note.`,
  );
}

/** Anyone can call itself a supervisor, so what a task asks for is changed only from its creator's side. */
export function requireEditor(actor: Actor, task: Task): void {
  if (actor.admin || (manages(actor, task) && actor.userId === task.creatorUserId)) return;
  throw new BrokerError(
    "forbidden",
    `Only ${task.creator}, a manager of the same user or an admin may edit task #${task.id}. Ask one, or add a note.`,
  );
}
