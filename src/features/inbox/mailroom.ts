import { createBatcher } from "../../db/batcher.ts";
import { inIndexOrder, takeLock, transactionSettings } from "../../db/locks.ts";
import { type Broker, perBroker } from "../broker.ts";
import type { Agent } from "../operation.ts";
import { acknowledge } from "./acknowledge.ts";
import { type DeliveryRow, deliver } from "./deliver.ts";
import type { Letter } from "./letter.ts";
import { type Look, type ShownRow, show } from "./show.ts";
import { countUnread } from "./unread.ts";

/** What one call wants done with an agent's mail, in this order. */
export interface Errand {
  ack?: number[] | undefined;
  send?: Letter;
  look?: Look;
}

interface Outcome {
  /** The ids in `ack` that were ever in this inbox. */
  acked: number[];
  delivery: DeliveryRow | undefined;
  shown: ShownRow[];
  unread: number;
}

type Item = { agentId: number } & Errand;

/** Runs a workspace's errands in one round trip and one commit. Under the one lock, inbox writes cannot deadlock. */
async function runErrands(broker: Broker, workspace: number, items: Item[]): Promise<Outcome[]> {
  const { sql, breaker } = broker.db;
  breaker.check();
  const now = broker.clock.now();
  const acks = items.flatMap(({ agentId, ack }) => (ack?.length ? { agentId, ids: ack } : []));
  const letters = items.flatMap(({ send }) => send ?? []);
  const looks = items.flatMap(({ agentId, look }) => (look ? { agentId, ...look } : []));

  const acking = acks.length > 0 ? acknowledge(sql, workspace, acks) : undefined;
  const delivering = letters.length > 0 ? deliver(broker, sql, workspace, letters) : undefined;
  const showing = looks.length > 0 ? show(sql, workspace, looks, now) : undefined;
  const counting = countUnread(sql, [...new Set(items.map((item) => item.agentId))], now);
  const writes = [acking, delivering, showing && inIndexOrder(sql), showing].filter(
    (statement) => statement !== undefined,
  );
  const lock = writes.length > 0 ? [takeLock(sql, "mail", workspace)] : [];
  await sql.batch([transactionSettings(sql), ...lock, ...writes, counting]);

  const known = new Set((await acking)?.map((row) => `${row.agent_id} ${row.message_id}`));
  const deliveries = new Map((await delivering)?.map((row) => [letters[row.n - 1], row]));
  const shown = new Map<number, ShownRow[]>(looks.map((look) => [look.agentId, []]));
  for (const row of (await showing) ?? []) shown.get(row.agent_id)?.push(row);
  const unread = new Map((await counting).map((row) => [row.id, row.unread]));

  return items.map(({ agentId, ack, send, look }) => ({
    acked: ack?.filter((id) => known.has(`${agentId} ${id}`)) ?? [],
    delivery: send && deliveries.get(send),
    shown: (look && shown.get(agentId)) ?? [],
    unread: unread.get(agentId) ?? 0,
  }));
}

const batchers = perBroker((broker) => {
  const write = (workspace: number, items: Item[]) => runErrands(broker, workspace, items);
  return {
    writing: createBatcher<Item, Outcome>({
      write,
      conflictKey: ({ agentId, send, look }) =>
        look ? `look ${agentId}` : send?.idempotency && `key ${agentId} ${send.idempotency.key}`,
    }),
    // Counts have a queue of their own, so that they never wait for a commit.
    counting: createBatcher<Item, Outcome>({ write }),
  };
});

/** Answers once the errand is committed. */
export const runErrand = (broker: Broker, agent: Agent, errand: Errand) =>
  batchers(broker).writing(agent.workspaceId, { agentId: agent.id, ...errand });

export async function unreadCount(broker: Broker, agent: Pick<Agent, "id" | "workspaceId">): Promise<number> {
  return (await batchers(broker).counting(agent.workspaceId, { agentId: agent.id })).unread;
}
