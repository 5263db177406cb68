import { isRefusedData } from "./failures.ts";
import { isFull, isOverdue, overloaded } from "./queue-bounds.ts";

const BATCH_SIZE = 256;

interface Entry<Item, Result> {
  item: Item;
  queuedAt: number;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

interface Options<Item, Result> {
  /** Commits the items together, and gives their results in the same order. */
  write(workspace: number, items: Item[]): Promise<Result[]>;
  /** Items with the same key must see each other's effects, so they go in separate batches. */
  conflictKey?(item: Item): string | undefined;
}

/**
 * Group commit. While a workspace's batch is in flight its next one collects, so a crowd shares one commit and a lone
 * caller waits for nobody.
 */
export function createBatcher<Item, Result>({ write, conflictKey }: Options<Item, Result>) {
  const queues = new Map<number, Entry<Item, Result>[]>();

  function takeBatch(queue: Entry<Item, Result>[]) {
    const keys = new Set<string>();
    const batch: Entry<Item, Result>[] = [];
    const deferred: Entry<Item, Result>[] = [];
    for (const entry of queue.splice(0, BATCH_SIZE)) {
      const key = conflictKey?.(entry.item);
      (key !== undefined && keys.has(key) ? deferred : batch).push(entry);
      if (key !== undefined) keys.add(key);
    }
    queue.unshift(...deferred);
    return batch;
  }

  async function settle(workspace: number, batch: Entry<Item, Result>[]) {
    try {
      const items = batch.map((entry) => entry.item);
      const results = await write(workspace, items);
      const answer = () => {
        for (const [index, entry] of batch.entries()) entry.resolve(results[index] as Result);
      };
      // The next batch leaves first, so that Postgres works on it while these callers are answered.
      if (queues.get(workspace)?.length) setImmediate(answer);
      else answer();
    } catch (error) {
      // Only a refusal proves that nothing was committed. After any other failure a retry could write twice.
      if (batch.length > 1 && isRefusedData(error)) for (const entry of batch) await settle(workspace, [entry]);
      else for (const entry of batch) entry.reject(error);
    }
  }

  async function drain(workspace: number, queue: Entry<Item, Result>[]) {
    for (let oldest = queue[0]; oldest; oldest = queue[0]) {
      if (isOverdue(oldest.queuedAt)) queue.shift()?.reject(overloaded());
      else await settle(workspace, takeBatch(queue));
    }
    queues.delete(workspace);
  }

  return (workspace: number, item: Item) =>
    new Promise<Result>((resolve, reject) => {
      const entry = { item, queuedAt: performance.now(), resolve, reject };
      const queue = queues.get(workspace);
      if (queue) return isFull(queue.length) ? reject(overloaded()) : void queue.push(entry);
      const started = [entry];
      queues.set(workspace, started);
      // Requests that arrived in the same turn of the event loop join in.
      setImmediate(drain, workspace, started);
    });
}
