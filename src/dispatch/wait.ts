import { BrokerError } from "../core/errors.ts";
import type { Broker } from "../features/broker.ts";
import type { WaitFor } from "../features/operation.ts";
import { checkHolder, type Holder, openStream } from "./open-stream.ts";

const hungUp = () => new BrokerError("unavailable", "The call was cancelled before its wait ended.");

/** Subscribes, then looks, then sleeps: in that order, nothing can land unnoticed between a look and the sleep. */
export async function waitUntil<T>(
  broker: Broker,
  holder: Holder,
  signal: AbortSignal,
  seconds: number,
  waitFor: WaitFor<T>,
) {
  let woken = false;
  let over = false;
  let failure: BrokerError | undefined;
  let resume = () => {};
  const end = (reason?: BrokerError) => {
    over = true;
    failure ??= reason;
    resume();
  };
  const hangUp = () => end(hungUp());

  if (signal.aborted) throw hungUp();
  const unsubscribe = waitFor.on(() => {
    woken = true;
    resume();
  });
  const close = openStream(broker, holder, end);
  const timer = setTimeout(end, seconds * 1000);
  signal.addEventListener("abort", hangUp);
  try {
    for (;;) {
      woken = false;
      const found = await waitFor.look();
      if (waitFor.done(found)) return found;
      if (!woken && !over) {
        await new Promise<void>((resolve) => {
          resume = resolve;
        });
      }
      await checkHolder(broker, holder);
      if (failure) throw failure;
      // One more look at the end: what the wait did not match, such as the unread count, may have changed.
      if (over) return await waitFor.look();
    }
  } finally {
    signal.removeEventListener("abort", hangUp);
    clearTimeout(timer);
    close();
    unsubscribe();
  }
}
