import { Hono } from "hono";
import { BrokerError } from "../core/errors.ts";
import { dispatch } from "../dispatch/dispatch.ts";
import type { Broker } from "../features/broker.ts";
import { operationNamed } from "../features/index.ts";
import { admit, admitPublic, type Env, limitBody } from "./guards.ts";

function parseBody(text: string): unknown {
  try {
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch {
    throw new BrokerError("validation_error", "The body is not valid JSON. Send the arguments as one JSON object.");
  }
}

export function apiRoutes(broker: Broker) {
  return new Hono<Env>().post("/:operation", limitBody, async (c) => {
    const { authorization, "broker-agent": agentHeader } = c.env.incoming.headers;
    const operation = operationNamed.get(c.req.param("operation"));
    const principal = operation?.access.scope === "public" ? admitPublic(broker) : await admit(broker, authorization);
    if (!operation) throw new BrokerError("not_found", "There is no such operation. /api/v1/openapi.json lists them.");

    const { json } = await dispatch(broker, {
      operation,
      principal,
      args: parseBody(await c.req.text()),
      surface: "rest",
      agentHeader: agentHeader?.toString(),
      signal: () => c.req.raw.signal,
    });
    return new Response(json, { headers: { "content-type": "application/json" } });
  });
}
