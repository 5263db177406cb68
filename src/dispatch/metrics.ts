import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { BrokerError } from "../core/errors.ts";
import { type Broker, perBroker } from "../features/broker.ts";
import type { Operation } from "../features/operation.ts";
import { openStreams } from "./open-stream.ts";

/** Labels hold only the names of operations and error codes: nothing that a user chose. */
const metrics = perBroker((broker) => {
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, read: () => number | boolean) =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        this.set(Number(read()));
      },
    });
  gauge("broker_open_streams", "Open waits and streams", () => openStreams(broker).size);
  gauge("broker_hint_topics", "Topics that something in the process listens to", () => broker.bus.topicCount);
  gauge("broker_database_up", "1 while the last probe of Postgres was answered", () => broker.db.breaker.steady);
  gauge("broker_listener_up", "1 while the LISTEN connection works", () => broker.listener.connected);

  return {
    registry,
    seconds: new Histogram({
      name: "broker_call_seconds",
      help: "Calls that succeeded and asked for no wait, by duration",
      labelNames: ["operation"],
      buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5],
      registers,
    }),
    waits: new Counter({
      name: "broker_waits_total",
      help: "Calls that succeeded and asked for a wait",
      labelNames: ["operation"],
      registers,
    }),
    failures: new Counter({
      name: "broker_failures_total",
      help: "Calls that failed. Those refused before they were read have no operation",
      labelNames: ["operation", "code"],
      registers,
    }),
  };
});

/** `startedAt` is from `performance.now()`. A wait has none, since its length says nothing about the server. */
export function recordCall(broker: Broker, { name: operation }: Operation, startedAt: number | undefined): void {
  if (startedAt === undefined) metrics(broker).waits.inc({ operation });
  else metrics(broker).seconds.observe({ operation }, (performance.now() - startedAt) / 1000);
}

export function recordFailure(broker: Broker, { code }: BrokerError, operation = ""): void {
  metrics(broker).failures.inc({ operation, code });
}

/** Node's own metrics sample all the time once begun, so they begin when someone first asks. */
let processMetrics: Registry | undefined;

export async function metricsText(broker: Broker) {
  if (!processMetrics) {
    processMetrics = new Registry();
    collectDefaultMetrics({ register: processMetrics });
  }
  const all = Registry.merge([metrics(broker).registry, processMetrics]);
  return { text: await all.metrics(), type: all.contentType };
}
