import { LRUCache } from "lru-cache";
import { BrokerError } from "../core/errors.ts";
import { limits } from "../core/limits.ts";
import { type Broker, perBroker } from "../features/broker.ts";
import { recordFailure } from "./metrics.ts";

/** A token bucket for each token. One that is forgotten starts full again. */
const buckets = perBroker(() => new LRUCache<number, { left: number; at: number }>({ max: 20_000 }));

/** Counts requests against a token's rate, or throws. A refused request costs nothing, so waiting always helps. */
export function spendRequests(broker: Broker, tokenId: number, count = 1): void {
  const rate = broker.config.rateLimit;
  if (rate === 0) return;
  const burst = rate * limits.burstSeconds;
  const now = broker.clock.now().getTime();
  let bucket = buckets(broker).get(tokenId);
  if (!bucket) {
    bucket = { left: burst, at: now };
    buckets(broker).set(tokenId, bucket);
  }
  bucket.left = Math.min(burst, bucket.left + (Math.max(0, now - bucket.at) * rate) / 1000);
  bucket.at = now;
  if (bucket.left >= count) {
    bucket.left -= count;
    return;
  }
  const refusal = new BrokerError(
    "rate_limited",
    `Over the limit of ${rate} requests a second, so this one did nothing. Slow down, and use wait instead of polling.`,
    { retry_after_seconds: Math.ceil((count - bucket.left) / rate) },
  );
  recordFailure(broker, refusal);
  throw refusal;
}
