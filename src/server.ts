import type { Server } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { createBus } from "./core/bus.ts";
import { type Clock, systemClock } from "./core/clock.ts";
import type { Config } from "./core/config.ts";
import { createLog, type Log } from "./core/log.ts";
import { startListener } from "./db/listener.ts";
import { migrate } from "./db/migrate.ts";
import { openDb } from "./db/pool.ts";
import { flushLastSeen } from "./features/agents/last-seen.ts";
import { bootstrap } from "./features/auth/bootstrap.ts";
import type { Broker } from "./features/broker.ts";
import { chores } from "./features/chores.ts";
import { createApp } from "./routes/app.ts";
import { listen } from "./routes/http-server.ts";
import { startChores } from "./scheduler.ts";

export interface RunningServer {
  /** Where this process can be reached from its own machine. `broker.url` is the public one. */
  url: string;
  broker: Broker;
  http: Server;
  runChores(): Promise<void>;
  /** Answers open waits, lets calls in flight finish, and closes everything. */
  stop(): Promise<void>;
}

function localUrl(host: string, port: number): string {
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}

/** Builds the server from its parts. They stop in the reverse order, also when a later one fails to start. */
export async function startServer(
  config: Config & { databaseUrl: string },
  { clock = systemClock, log = createLog(config.logLevel) }: { clock?: Clock; log?: Log } = {},
): Promise<RunningServer> {
  const closing = new AbortController();
  const stops: (() => Promise<unknown>)[] = [];
  let stopped: Promise<void> | undefined;
  async function stopAll() {
    closing.abort();
    for (const stop of stops.reverse()) await stop().catch((err) => log.warn({ err }, "a part did not stop cleanly"));
  }
  function stop() {
    stopped ??= stopAll();
    return stopped;
  }

  try {
    const directUrl = config.databaseDirectUrl ?? config.databaseUrl;
    await migrate(directUrl);
    const bus = createBus();
    const db = openDb(config.databaseUrl, bus, { pooled: directUrl !== config.databaseUrl });
    stops.push(db.close);
    const listener = await startListener(directUrl, bus, log);
    stops.push(listener.stop);
    await listener.verify(db.sql);
    await bootstrap(db, config.adminToken);

    const http = await listen(config.host, config.port);
    const url = localUrl(config.host, http.port);
    const broker: Broker = {
      config,
      clock,
      log,
      bus,
      db,
      listener,
      url: config.publicUrl ?? url,
      closing: closing.signal,
      steadySince: clock.now(),
    };
    const scheduler = startChores(broker, chores);
    stops.push(() => flushLastSeen(broker), scheduler.stop, http.drain);
    http.server.on("request", getRequestListener(createApp(broker, http.port).fetch));
    return { url, broker, http: http.server, runChores: scheduler.runAll, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
