import { BrokerError } from "../../core/errors.ts";
import { keyOf } from "../../core/names.ts";
import { only } from "../../db/pool.ts";
import { type Tx, withBoard } from "../../db/transaction.ts";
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

async function readActor({ sql }: Tx, { principal, identity, agent }: Caller): Promise<Actor> {
  const current = only(
    await sql<Pick<Actor, "role" | "strict" | "session" | "leftAt" | "paused">[]>`
      select role, strict, session, left_at as "leftAt",
        case when (select paused_at from workspaces where id = a.workspace_id) is not null then 'workspace'
          when paused_at is not null then 'agent' end as paused
      from agents a where id = ${agent.id}`,
  );
  const session = decidingSession(principal, identity);
  if (session !== undefined && session === agent.session && session !== current.session) throw sessionMoved(agent.name);
  return { ...agent, ...current, admin: principal.scope === "admin" };
}

/** A call's change to the board, in three round trips: the lock, all that `read` asks for, and the commit. */
export function act<Read, Result>(
  caller: Caller,
  read: (tx: Tx) => Promise<Read>,
  decide: (board: CallersBoard, read: Read) => Promise<Result> | Result,
): Promise<Result> {
  const { broker, agent } = caller;
  return withBoard(broker.db, agent.workspaceId, async (tx) => {
    const [actor, found] = await Promise.all([readActor(tx, caller), read(tx)]);
    const board = { ...openBoard(broker, tx, agent.workspaceId), actor };
    const result = await decide(board, found);
    await saveAtCommit(board);
    return result;
  });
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
