import { Hono } from "hono";
import { version } from "../core/version.ts";
import { databaseAnswers } from "../db/health.ts";
import type { Broker } from "../features/broker.ts";

export function healthRoutes(broker: Broker) {
  return new Hono()
    .get("/healthz", (c) => c.json({ ok: true, version }))
    .get("/readyz", async (c) => {
      const database = await databaseAnswers(broker.db);
      const listener = broker.listener.connected;
      const ok = database && listener && !broker.closing.aborted;
      return c.json({ ok, database, listener }, ok ? 200 : 503);
    });
}
