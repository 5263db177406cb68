import { LRUCache } from "lru-cache";
import { withBoard } from "../../db/transaction.ts";
import { type Broker, type Chore, perBroker } from "../broker.ts";
import type { Agent } from "../operation.ts";
import { admit } from "./roster.ts";

const tracker = perBroker(() => ({
  /** Calls not yet written, by agent id. */
  pending: new Map<number, number>(),
  /** What this instance last wrote. */
  written: new LRUCache<number, number>({ max: 50_000 }),
  /** How many waits and streams each agent has open here. */
  open: new Map<number, number>(),
}));

/** How old a stored `last_seen` may get before an active agent risks looking offline or stale. */
const slack = ({ config }: Broker) => Math.min(config.heartbeatTtl, config.staleAfter) / 3;

/**
 * Counts a call as a heartbeat, and brings back an agent that has left. An active agent's calls are written in
 * batches. After a silence the write comes first, so that the call's own effects never show the agent as offline.
 */
export async function markSeen(broker: Broker, agent: Agent): Promise<void> {
  const { pending, written } = tracker(broker);
  const now = broker.clock.now();
  if (!agent.leftAt && now.getTime() - (written.get(agent.id) ?? 0) < slack(broker)) {
    pending.set(agent.id, now.getTime());
    return;
  }
  const [stored] = await broker.db.sql<{ left_at: Date | null }[]>`
    update agents set last_seen = ${now} where id = ${agent.id} returning left_at`;
  if (stored?.left_at) await withBoard(broker.db, agent.workspaceId, (tx) => admit(broker, tx, agent));
  written.set(agent.id, now.getTime());
}

/** Keeps an agent online until the returned function is called. */
export function keepOnline(broker: Broker, agentId: number): () => void {
  const { open, pending } = tracker(broker);
  open.set(agentId, (open.get(agentId) ?? 0) + 1);
  return () => {
    const remaining = (open.get(agentId) ?? 1) - 1;
    if (remaining > 0) open.set(agentId, remaining);
    else open.delete(agentId);
    pending.set(agentId, broker.clock.now().getTime());
  };
}

export async function flushLastSeen(broker: Broker): Promise<void> {
  const { pending, written, open } = tracker(broker);
  const now = broker.clock.now().getTime();
  for (const id of open.keys()) if (now - (written.get(id) ?? 0) >= slack(broker)) pending.set(id, now);
  if (pending.size === 0) return;

  const batch = new Map(pending);
  const times = [...batch.values()].map((time) => new Date(time).toISOString());
  // A row that a transaction holds is left for the next flush: waiting for it could deadlock.
  const skipped = await broker.db.sql<{ id: number }[]>`
    with seen as (select * from unnest(${[...batch.keys()]}::int[], ${times}::timestamptz[]) as s(id, at)),
    free as (select id from agents where id in (select id from seen) for no key update skip locked),
    saved as (
      update agents a set last_seen = greatest(a.last_seen, seen.at)
      from seen join free using (id) where a.id = seen.id
    )
    select id from agents where id in (select id from seen except select id from free)`;
  for (const { id } of skipped) batch.delete(id);
  for (const [id, time] of batch) {
    written.set(id, time);
    if (pending.get(id) === time) pending.delete(id);
  }
}

export const writeLastSeen: Chore = { name: "write last seen", everyMs: 250, run: flushLastSeen };
