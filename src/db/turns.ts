import type { Db } from "./pool.ts";
import { isFull, isOverdue, overloaded } from "./queue-bounds.ts";

interface Queue {
  length: number;
  tail: Promise<unknown>;
}

const queuesOf = new WeakMap<Db, Map<string, Queue>>();

/**
 * Does the work after all earlier work under the same key. It waits here and not on a connection, so that a busy
 * workspace cannot fill the pool.
 */
export function inTurn<T>(db: Db, key: string, work: () => PromiseLike<T>): Promise<T> {
  const queues = queuesOf.get(db) ?? new Map<string, Queue>();
  queuesOf.set(db, queues);
  const queue = queues.get(key) ?? { length: 0, tail: Promise.resolve() };
  if (isFull(queue.length)) return Promise.reject(overloaded());
  queues.set(key, queue);

  const queuedAt = performance.now();
  const result = queue.tail.then(() => {
    if (isOverdue(queuedAt)) throw overloaded();
    return work();
  });
  const leave = () => --queue.length === 0 && queues.delete(key);
  queue.length++;
  queue.tail = result.then(leave, leave);
  return result;
}
