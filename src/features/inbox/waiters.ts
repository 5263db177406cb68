import { type Broker, type Chore, perBroker } from "../broker.ts";
import type { Agent } from "../operation.ts";

const waiters = perBroker(() => new Set<{ agentId: number; wake(): void }>());

/** Calls `wake` whenever an agent may have new mail. Returns how to stop. */
export function onMail(broker: Broker, agent: Pick<Agent, "id" | "workspaceId">, wake: () => void): () => void {
  const waiter = { agentId: agent.id, wake };
  const unsubscribe = broker.bus.onMail(agent, wake);
  waiters(broker).add(waiter);
  return () => {
    unsubscribe();
    waiters(broker).delete(waiter);
  };
}

/** The backstop for a lost hint: one query, however many wait, finds those with mail they have not been shown. */
export const wakeMissedWaiters: Chore = {
  name: "wake missed waiters",
  everyMs: 10_000,
  async run(broker) {
    const ids = [...new Set([...waiters(broker)].map((waiter) => waiter.agentId))];
    if (ids.length === 0) return;
    const rows = await broker.db.sql<{ id: number }[]>`
      select id from unnest(${ids}::int[]) as agent(id),
        lateral (select from inbox where agent_id = agent.id and state = 'waiting' limit 1) mail`;
    const withMail = new Set(rows.map((row) => row.id));
    for (const waiter of waiters(broker)) if (withMail.has(waiter.agentId)) waiter.wake();
  },
};
