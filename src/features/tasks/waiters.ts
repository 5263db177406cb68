import { stopAll } from "../../core/bus.ts";
import { alongIndexes } from "../../db/locks.ts";
import { type Broker, type Chore, perBroker } from "../broker.ts";

/** Calls `wake` when a task changes, or a reset deletes it. Returns how to stop. */
export const onTask = ({ bus }: Broker, workspace: number, id: number, wake: () => void) =>
  stopAll(bus.on({ kind: "task", workspace, id }, wake), bus.on({ kind: "reset", workspace }, wake));

export interface Waiter {
  /** Those it may take from. */
  queues: string[];
  wake(): void;
}

/** The claims that wait on this instance for any task of one workspace, the longest waiting first. */
interface Line {
  /** Each waiter, and whether it has been woken for a task. */
  waiters: Map<Waiter, boolean>;
  running: boolean;
  again: boolean;
}

const lines = perBroker((broker) => {
  const byWorkspace = new Map<number, Line>();
  broker.bus.on({ kind: "work" }, (hint) => {
    for (const workspace of hint ? [hint.workspace] : byWorkspace.keys()) void offerWork(broker, workspace);
  });
  return byWorkspace;
});

/** One query counts what is ready in the waiters' queues, and one waiter is woken for each task. */
async function wakeOneForEach({ db: { sql } }: Broker, workspace: number, { waiters }: Line) {
  const wanted: Record<string, number> = {};
  for (const { queues } of waiters.keys()) for (const queue of queues) wanted[queue] = (wanted[queue] ?? 0) + 1;
  const rows = await alongIndexes(
    sql,
    sql<{ queue: string; total: number }[]>`
      select key as queue, count(*) as total from json_each_text(${JSON.stringify(wanted)}::json), lateral (
        select from tasks where workspace_id = ${workspace} and queue = key and status = 'pending'
        order by priority, id limit value::int
      ) ready group by key`,
  );
  const ready = new Map(rows.map(({ queue, total }) => [queue, total]));
  for (const waiter of waiters.keys()) {
    const queue = waiter.queues.find((name) => ready.get(name));
    if (!queue) continue;
    ready.set(queue, (ready.get(queue) ?? 0) - 1);
    waiters.set(waiter, true);
    waiter.wake();
  }
}

/** Hints that come while it runs share one more run. */
async function offerWork(broker: Broker, workspace: number): Promise<void> {
  const line = lines(broker).get(workspace);
  if (!line) return;
  line.again = true;
  if (line.running) return;
  line.running = true;
  while (line.again && line.waiters.size > 0 && !broker.closing.aborted) {
    line.again = false;
    await wakeOneForEach(broker, workspace, line).catch((err) => broker.log.warn({ err }, "could not look for work"));
  }
  line.running = false;
}

/** Wakes a waiter when there is a task for it that no waiter ahead of it will take. Returns how to stop. */
export function onWork(broker: Broker, workspace: number, waiter: Waiter): () => void {
  const line = lines(broker).get(workspace) ?? { waiters: new Map(), running: false, again: false };
  lines(broker).set(workspace, line);
  line.waiters.set(waiter, false);
  return () => {
    const wasWoken = line.waiters.get(waiter);
    line.waiters.delete(waiter);
    if (line.waiters.size === 0) lines(broker).delete(workspace);
    // It may have hung up, or taken another task than the one it was woken for.
    else if (wasWoken) void offerWork(broker, workspace);
  };
}

/** The backstop for a lost hint. */
export const offerMissedWork: Chore = {
  name: "offer missed work",
  everyMs: 10_000,
  async run(broker) {
    for (const workspace of [...lines(broker).keys()]) await offerWork(broker, workspace);
  },
};
