import { LRUCache } from "lru-cache";

/** Hints keep a cache true; its short life is the backstop. */
const LIFE_MS = 30_000;

/**
 * Remembers what `load` found, but never that it found nothing. It stores the promise, so that an entry dropped while
 * it loads cannot come back stale, and so that many callers share one query.
 */
export function createCache<Key extends string | number, Value>() {
  const entries = new LRUCache<Key, Promise<Value | undefined>>({ max: 50_000, ttl: LIFE_MS, ttlResolution: 100 });
  return {
    get(key: Key, load: () => Promise<Value | undefined>) {
      const known = entries.get(key);
      if (known) return known;
      const loading = load();
      const drop = () => entries.peek(key) === loading && entries.delete(key);
      entries.set(key, loading);
      loading.then((value) => value === undefined && drop(), drop);
      return loading;
    },
    delete: (key: Key) => void entries.delete(key),
    clear: () => entries.clear(),
  };
}
