import { BrokerError } from "../core/errors.ts";
import { limits } from "../core/limits.ts";
import type { Log } from "../core/log.ts";
import { isOutage } from "../db/failures.ts";

export interface Answer {
  value: Record<string, unknown>;
  /** The value, already serialised. */
  json: string;
}

const MORE = ',"more":true'.length;

/** Drops items until `excess` characters are gone, but never the last one. */
function shorten(list: unknown[], excess: number, keep: "last" | undefined): unknown[] {
  const kept = keep ? list.toReversed() : [...list];
  for (let left = excess; left > 0 && kept.length > 1; ) left -= JSON.stringify(kept.pop()).length + 1;
  return keep ? kept.reverse() : kept;
}

/** Serialises a result, cutting its lists, the longest first, to keep it under the size limit. */
export function shapeAnswer(result: Record<string, unknown>, keep?: "last"): Answer {
  let answer = { value: result, json: JSON.stringify(result) };
  if (answer.json.length < limits.result) return answer;

  const lists = Object.entries(result)
    .flatMap(([key, list]) =>
      Array.isArray(list) && list.length > 1 ? { key, list, size: JSON.stringify(list).length } : [],
    )
    .sort((a, b) => b.size - a.size);
  for (const { key, list } of lists) {
    if (answer.json.length < limits.result) break;
    const value = {
      ...answer.value,
      [key]: shorten(list, answer.json.length + MORE + 1 - limits.result, keep),
      more: true,
    };
    answer = { value, json: JSON.stringify(value) };
  }
  return answer;
}

/** What a caller is told of a failure. Anything unforeseen goes to the log, and only there. */
export function asBrokerError(error: unknown, log: Log, operation?: string): BrokerError {
  if (error instanceof BrokerError) return error;
  if (isOutage(error)) {
    log.warn({ err: error, operation }, "the database did not answer");
    return new BrokerError(
      "unavailable",
      "The database did not answer, and the call may or may not have taken effect. Retry with the same idempotency_key.",
      { retry_after_seconds: 1 },
    );
  }
  log.error({ err: error, operation }, "a call failed");
  return new BrokerError(
    "internal",
    "The broker failed, and has logged why. Retry, and tell your user if it persists.",
  );
}
