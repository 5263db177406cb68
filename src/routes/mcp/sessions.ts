import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import type { Context } from "hono";
import { BrokerError } from "../../core/errors.ts";
import { endSession } from "../../features/agents/sessions.ts";
import type { Broker } from "../../features/broker.ts";
import { type Subscriber, unsubscribe } from "../../features/inbox/subscriptions.ts";
import type { Env } from "../guards.ts";

const HEADER = "mcp-session-id";

/** Nothing is stored until the session registers or subscribes, so any instance can serve its next request. */
export const issueSession = (response: ServerResponse) => response.setHeader(HEADER, randomUUID());

/** A session id grants nothing: whatever it names is looked up under the caller's token or user. */
export function callerOf(c: Context<Env>): Subscriber {
  const session = String(c.env.incoming.headers[HEADER] ?? "");
  if (/^[!-~]{0,200}$/.test(session)) return { principal: c.get("principal"), session };
  throw new BrokerError("validation_error", "Mcp-Session-Id must be the id that initialize returned.");
}

/** The name under which `register` binds the caller. Codex's threads share one MCP session, so the thread decides. */
export function bindingOf(session: string, threadId?: unknown): string | undefined {
  if (typeof threadId === "string" && threadId !== "") return `codex:${threadId}`;
  return session === "" ? undefined : `mcp:${session}`;
}

export async function deleteSession(broker: Broker, subscriber: Subscriber): Promise<void> {
  const binding = bindingOf(subscriber.session);
  if (!binding) throw new BrokerError("validation_error", "Name the session to end in the Mcp-Session-Id header.");
  await endSession(broker, subscriber.principal, binding);
  await unsubscribe(broker, subscriber);
}
