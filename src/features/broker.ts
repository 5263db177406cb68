import type { Bus } from "../core/bus.ts";
import type { Clock } from "../core/clock.ts";
import type { Config } from "../core/config.ts";
import type { Log } from "../core/log.ts";
import type { HintListener } from "../db/listener.ts";
import type { Db } from "../db/pool.ts";

/** What work on the database needs. The commands that serve nothing make do with this. */
interface Store {
  db: Db;
  clock: Clock;
}

/** One running instance. */
export interface Broker extends Store {
  config: Config;
  bus: Bus;
  log: Log;
  listener: HintListener;
  /** The URL that users reach it at. */
  url: string;
  /** Aborted when it starts to shut down. */
  closing: AbortSignal;
  /** Since when it has run with the database in reach. Silence before then is not the fault of an agent or runner. */
  steadySince: Date;
}

/** A background job. Every instance runs every chore, so each must be safe to run twice at once. */
export interface Chore {
  name: string;
  everyMs: number;
  run(broker: Broker): Promise<void>;
}

/** State that a feature keeps in memory, made on first use and once for each instance. */
export function perBroker<State>(create: (broker: Broker) => State): (broker: Broker) => State {
  const states = new WeakMap<Broker, State>();
  return (broker) => {
    const state = states.get(broker) ?? create(broker);
    states.set(broker, state);
    return state;
  };
}
