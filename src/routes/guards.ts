import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { BrokerError, errorStatus } from "../core/errors.ts";
import { limits } from "../core/limits.ts";
import { awaitShare } from "../dispatch/fair-share.ts";
import { spendRequests } from "../dispatch/rate-limit.ts";
import { authenticate } from "../features/auth/authenticate.ts";
import type { Broker } from "../features/broker.ts";
import type { Principal } from "../features/operation.ts";

export interface Env {
  Bindings: HttpBindings;
  Variables: { principal: Principal };
}

export function errorResponse(c: Context, error: BrokerError): Response {
  if (error.code === "unauthorized") c.header("WWW-Authenticate", 'Bearer realm="agent-broker"');
  const retryAfter = error.details.retry_after_seconds;
  if (typeof retryAfter === "number") c.header("Retry-After", String(Math.ceil(retryAfter)));
  return c.json(error.toJSON(), errorStatus[error.code]);
}

/** Refuses pages of other sites. The `Host` header is no guide to our own origin, since DNS rebinding forges it. */
export function ownOriginOnly(broker: Broker, port: number): MiddlewareHandler<Env> {
  const loopback = ["127.0.0.1", "localhost", "[::1]"].map((host) => `http://${host}:${port}`);
  const own = new Set([broker.url, ...loopback].map((url) => new URL(url).origin));
  return (c, next) => {
    const { origin } = c.env.incoming.headers;
    if (origin === undefined || own.has(origin)) return next();
    throw new BrokerError("forbidden", "Requests from another origin are refused. Check BROKER_PUBLIC_URL.");
  };
}

/** Lets a request in: the database is there, the token is valid, and it is within its rate. */
export async function admit(broker: Broker, authorization: string | undefined): Promise<Principal> {
  broker.db.breaker.check();
  const principal = await authenticate(broker, authorization);
  spendRequests(broker, principal.tokenId);
  return awaitShare(broker, principal.workspaceId)?.then(() => principal) ?? principal;
}

/** Requests that need no token share one rate. */
export function admitPublic(broker: Broker): undefined {
  broker.db.breaker.check();
  spendRequests(broker, 0);
}

export function requireToken(broker: Broker): MiddlewareHandler<Env> {
  return async (c, next) => {
    c.set("principal", await admit(broker, c.env.incoming.headers.authorization));
    await next();
  };
}

function bodyTooLarge(): never {
  throw new BrokerError("too_large", `The request is over its limit of ${limits.bodyBytes} bytes. Send less.`);
}

const limitChunkedBody = bodyLimit({ maxSize: limits.bodyBytes, onError: bodyTooLarge });

/** Hono's limiter builds a full `Request`, which a body of known length does not need. */
export const limitBody: MiddlewareHandler<Env> = (c, next) => {
  const { headers } = c.env.incoming;
  if (headers["transfer-encoding"]) return limitChunkedBody(c, next);
  return Number(headers["content-length"]) > limits.bodyBytes ? bodyTooLarge() : next();
};
