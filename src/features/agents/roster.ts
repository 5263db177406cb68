import { and, count, eq, gt, isNotNull, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { agents } from "../../../drizzle/agents.ts";
import { earlier, SECOND } from "../../core/clock.ts";
import { BrokerError } from "../../core/errors.ts";
import { only, type Queries } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import { type Broker, perBroker } from "../broker.ts";
import type { Agent } from "../operation.ts";
import { agentChanged } from "./directory.ts";

/** Agents that have not left. Spelled as the `agents_present` index is, so that Postgres uses it. */
export const isPresent = sql`${agents.leftAt} is null and not ${agents.person}`;

/** Agents that a runner is running, or keeps on call. A session that took one would share it with the run. */
export const isManaged = sql<boolean>`(${agents.standingOn} is not null or exists (
  select from runs where runs.agent_id = ${agents}.id and runs.ended_at is null
))`;

/** An agent seen after this time, that has not left, is online. */
export const onlineSince = ({ clock, config }: Broker) => earlier(clock.now(), config.heartbeatTtl);

/** The time before which silence means gone, or nothing while the server itself has not been steady that long. */
export function staleBefore({ clock, config, steadySince }: Broker): Date | undefined {
  const limit = earlier(clock.now(), config.staleAfter);
  return steadySince <= limit ? limit : undefined;
}

async function countPresent({ orm }: Queries, workspaceId: number, seenAfter?: Date) {
  const where = and(eq(agents.workspaceId, workspaceId), isPresent, seenAfter && gt(agents.lastSeen, seenAfter));
  return only(await orm.select({ count: count() }).from(agents).where(where)).count;
}

/** From this many on, counting costs more than the rest of a call, and a count that is a second old will do. */
const CROWD = 100;
const crowds = perBroker(() => new LRUCache<number, number>({ max: 10_000, ttl: SECOND }));

export async function countOnline(broker: Broker, workspaceId: number): Promise<number> {
  const recent = crowds(broker).get(workspaceId);
  if (recent) return recent;
  const online = await countPresent(broker.db, workspaceId, onlineSince(broker));
  if (online >= CROWD) crowds(broker).set(workspaceId, online);
  return online;
}

/** Brings back an agent that has left, if the workspace has room. Needs the board lock. */
export async function admit(broker: Broker, tx: Tx, agent: Agent): Promise<void> {
  const returned = await tx.orm
    .update(agents)
    .set({ leftAt: null, lastSeen: broker.clock.now() })
    .where(and(eq(agents.id, agent.id), isNotNull(agents.leftAt), isNotNull(agents.key)))
    .returning({ id: agents.id });
  if (returned.length === 0) return;
  const { maxAgents } = broker.config;
  if ((await countPresent(tx, agent.workspaceId)) > maxAgents) {
    throw new BrokerError(
      "limit_reached",
      `The workspace already has ${maxAgents} agents. Unregister one, or raise BROKER_MAX_AGENTS.`,
    );
  }
  agentChanged(tx, agent);
}
