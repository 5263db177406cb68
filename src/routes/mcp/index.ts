import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { asBrokerError } from "../../dispatch/shape-answer.ts";
import type { Broker } from "../../features/broker.ts";
import { type Env, limitBody, requireToken } from "../guards.ts";
import { modernRevision } from "./era.ts";
import { postHandler } from "./post.ts";
import { refuseCall } from "./refusal.ts";
import { callerOf, deleteSession } from "./sessions.ts";
import { streamUpdates } from "./subscriptions.ts";

/** GET and DELETE belong to sessions, which 2026-07-28 does not have. */
const isModern = (c: Context) => c.req.header("mcp-protocol-version") === modernRevision;

const notAllowed = (c: Context) =>
  c.text("This is an MCP endpoint. POST a JSON-RPC message to it.", 405, {
    allow: isModern(c) ? "POST" : "POST, GET, DELETE",
  });

export function mcpRoutes(broker: Broker) {
  const authenticated = requireToken(broker);
  return new Hono<Env>()
    .post("/", authenticated, limitBody, postHandler(broker))
    .get("/", authenticated, (c) => {
      const wantsStream = c.req.method === "GET" && c.req.header("accept")?.includes("text/event-stream");
      if (isModern(c) || !wantsStream) return notAllowed(c);
      streamUpdates(broker, callerOf(c), c.env.outgoing);
      return RESPONSE_ALREADY_SENT;
    })
    .delete("/", authenticated, async (c) => {
      if (isModern(c)) return notAllowed(c);
      await deleteSession(broker, callerOf(c));
      return c.body(null, 200);
    })
    .on(["PUT", "PATCH", "OPTIONS"], "/", notAllowed)
    .onError((error, c) => refuseCall(c, asBrokerError(error, broker.log)));
}
