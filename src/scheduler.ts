import { isOutage } from "./db/failures.ts";
import type { Broker, Chore } from "./features/broker.ts";

/** A gap this long between ticks means that the process was frozen, as when a laptop sleeps. */
const FROZEN_MS = 15_000;

/** Runs each chore on its own beat, never overlapping itself, and keeps `steadySince` true. */
export function startChores(broker: Broker, chores: Chore[]) {
  const running = new Map<Chore, Promise<void>>();
  const unsteady = () => {
    broker.steadySince = broker.clock.now();
  };
  let lastTick = Date.now();
  let wasCutOff = false;

  /** An outage lasts until the first look that finds it over. */
  function checkSteadiness() {
    const cutOff = !broker.listener.connected || !broker.db.breaker.steady;
    if (cutOff || wasCutOff || Date.now() - lastTick > FROZEN_MS) unsteady();
    wasCutOff = cutOff;
    lastTick = Date.now();
  }

  function tick(chore: Chore) {
    checkSteadiness();
    if (running.has(chore)) return;
    const run = chore.run(broker).catch((err) => {
      if (isOutage(err)) unsteady();
      else broker.log.error({ err, chore: chore.name }, "a chore failed");
    });
    running.set(
      chore,
      run.finally(() => running.delete(chore)),
    );
  }

  const timers = chores.map((chore) => setInterval(tick, chore.everyMs, chore));
  return {
    /** Runs every chore now, in order, for a caller that has moved the clock. */
    async runAll() {
      for (const chore of chores) {
        await running.get(chore);
        checkSteadiness();
        await chore.run(broker);
      }
    },
    async stop() {
      for (const timer of timers) clearInterval(timer);
      await Promise.all(running.values());
    },
  };
}
