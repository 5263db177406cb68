import { Hono } from "hono";
import { BrokerError } from "../core/errors.ts";
import { asBrokerError } from "../dispatch/shape-answer.ts";
import type { Broker } from "../features/broker.ts";
import { apiRoutes } from "./api.ts";
import { dashboardRoutes } from "./dashboard.ts";
import { eventRoutes } from "./events.ts";
import { type Env, errorResponse, ownOriginOnly } from "./guards.ts";
import { healthRoutes } from "./health.ts";
import { mcpRoutes } from "./mcp/index.ts";
import { openApiDocument } from "./openapi.ts";

export function createApp(broker: Broker, port: number) {
  let openApi: object | undefined;
  return (
    new Hono<Env>()
      .use(ownOriginOnly(broker, port))
      .route("/mcp", mcpRoutes(broker))
      // A typed address often ends in a slash, or already has the /mcp that the plugin adds to it.
      .on(["GET", "POST", "DELETE"], ["/mcp/", "//mcp", "/mcp/mcp", "/mcp//mcp"], (c) => c.redirect("/mcp", 308))
      .route("/api/v1", apiRoutes(broker))
      .route("/api/v1", eventRoutes(broker))
      .get("/api/v1/openapi.json", (c) => {
        openApi ??= openApiDocument(broker.url);
        return c.json(openApi);
      })
      .route("/", healthRoutes(broker))
      .route("/", dashboardRoutes())
      .notFound((c) =>
        errorResponse(c, new BrokerError("not_found", "Nothing is here. Use /mcp, or POST /api/v1/<operation>.")),
      )
      .onError((error, c) => errorResponse(c, asBrokerError(error, broker.log)))
  );
}
