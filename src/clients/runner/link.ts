import { setTimeout as sleep } from "node:timers/promises";
import type { Login } from "../login.ts";
import { isPassing } from "../sdk/call-error.ts";
import { type Arguments, CallError, createClient, type OperationName } from "../sdk/index.ts";

/** Longer than the server holds a poll. Past it, the connection has died without a word. */
const ANSWER_MS = 35_000;

export type Link = ReturnType<typeof createLink>;

/** Calls the server, and keeps calling through an outage until `signal` aborts. Every call is safe to repeat. */
export function createLink(login: Login, log: (line: string) => void) {
  const client = createClient(login);
  let down = false;

  async function attempt<Name extends OperationName>(name: Name, args: Arguments<Name>, signal: AbortSignal) {
    signal.throwIfAborted();
    const call = new AbortController();
    const abort = () => call.abort();
    const timer = setTimeout(abort, ANSWER_MS);
    signal.addEventListener("abort", abort);
    try {
      return await client.call(name, args, { signal: call.signal });
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  }

  /** `args` is asked again for each attempt, so that a late one says what is true by then. */
  return async function call<Name extends OperationName>(name: Name, args: () => Arguments<Name>, signal: AbortSignal) {
    for (let pause = 50; ; pause = Math.min(pause * 2, 1000)) {
      try {
        const result = await attempt(name, args(), signal);
        if (down) log("The broker is back.");
        down = false;
        return result;
      } catch (error) {
        if (signal.aborted || (error instanceof CallError && !isPassing(error))) throw error;
        if (!down) log(`Cannot reach the broker at ${login.url}. Agents keep working, and the runner keeps trying.`);
        down = true;
      }
      await sleep(pause * (0.5 + Math.random() / 2), undefined, { signal });
    }
  };
}
