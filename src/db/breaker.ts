import { BrokerError } from "../core/errors.ts";
import type { Sql } from "./pool.ts";

const PATIENCE_MS = 2000;

/** One failed probe may have met one bad connection, or a pause of this process. */
const FAILURES_TO_OPEN = 2;

export function databaseAnswers(sql: Sql): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS, false);
    sql`select 1`
      .then(
        () => resolve(true),
        () => resolve(false),
      )
      .finally(() => clearTimeout(timer));
  });
}

export type Breaker = ReturnType<typeof createBreaker>;

/**
 * The circuit breaker. Probes open and close it, and calls only read it: so it costs a call nothing, and no caller's
 * slow query can open it for everyone.
 */
export function createBreaker(sql: Sql) {
  let failures = 0;
  return {
    get open() {
      return failures >= FAILURES_TO_OPEN;
    },
    /** Whether the last probe was answered. */
    get steady() {
      return failures === 0;
    },
    async probe() {
      failures = (await databaseAnswers(sql)) ? 0 : failures + 1;
    },
    /** Fails at once while Postgres is away. */
    check() {
      if (failures < FAILURES_TO_OPEN) return;
      throw new BrokerError("unavailable", "The database is away, so this call did nothing. Retry shortly.", {
        retry_after_seconds: 1,
      });
    },
  };
}
