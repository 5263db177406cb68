import { Hono } from "hono";
import { BrokerError } from "../core/errors.ts";
import { version } from "../core/version.ts";
import { databaseAnswers } from "../db/breaker.ts";
import { metricsText } from "../dispatch/metrics.ts";
import { authenticate } from "../features/auth/authenticate.ts";
import { inFirstWorkspace } from "../features/auth/workspaces.ts";
import type { Broker } from "../features/broker.ts";

export function healthRoutes(broker: Broker) {
  // Anyone may ask, so all who ask meanwhile share one query.
  let asking: Promise<boolean> | undefined;
  function askDatabase() {
    asking ??= databaseAnswers(broker.db.sql).finally(() => {
      asking = undefined;
    });
    return asking;
  }

  return new Hono()
    .get("/healthz", (c) => c.json({ ok: true, version }))
    .get("/readyz", async (c) => {
      const database = !broker.db.breaker.open && (await askDatabase());
      const listener = broker.listener.connected;
      const ok = database && listener && !broker.closing.aborted;
      return c.json({ ok, database, listener }, ok ? 200 : 503);
    })
    .get("/metrics", async (c) => {
      broker.db.breaker.check();
      const principal = await authenticate(broker, c.req.header("authorization"));
      if (!inFirstWorkspace(principal) || principal.pinnedAgentId !== null) {
        throw new BrokerError("forbidden", "Metrics cover every workspace, so they need a user's token of the first.");
      }
      const { text, type } = await metricsText(broker);
      return c.body(text, 200, { "content-type": type });
    });
}
