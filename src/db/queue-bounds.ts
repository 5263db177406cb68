import { BrokerError } from "../core/errors.ts";
import { limits } from "../core/limits.ts";

/** A queue in the process is bounded in length and in time, so that a slow database cannot fill the memory. */
export const isFull = (length: number) => length >= limits.queuedCalls;

/** Takes a time from `performance.now()`. */
export const isOverdue = (queuedAt: number) => performance.now() - queuedAt > limits.queueSeconds * 1000;

export const overloaded = () =>
  new BrokerError("unavailable", "This workspace has more calls than the database keeps up with. Retry shortly.", {
    retry_after_seconds: 2,
  });
