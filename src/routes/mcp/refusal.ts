import type { Context } from "hono";
import type { BrokerError } from "../../core/errors.ts";
import { limits } from "../../core/limits.ts";
import { type Env, errorResponse } from "../guards.ts";
import { failedResult } from "./call-tool.ts";
import { plainRequest } from "./era.ts";

/**
 * Answers a request that was turned away at the door. A tool call that may be retried gets the failure as its result,
 * which a model reads, where an HTTP error can make a client drop the server.
 */
export async function refuseCall(c: Context<Env>, error: BrokerError): Promise<Response> {
  const { headers } = c.env.incoming;
  const passing = error.code === "unavailable" || error.code === "rate_limited";
  const readable = passing && Number(headers["content-length"]) <= limits.bodyBytes;
  const plain = readable ? plainRequest(await c.req.json().catch(() => {}), headers) : undefined;
  if (plain?.request.method !== "tools/call") return errorResponse(c, error);

  const complete = plain.era === "modern" ? { resultType: "complete" } : {};
  return c.json({ jsonrpc: "2.0", id: plain.request.id, result: { ...failedResult(error), ...complete } });
}
