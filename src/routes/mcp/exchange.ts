import type { IncomingHttpHeaders } from "node:http";
import type { AuthInfo, RequestId, ServerContext } from "@modelcontextprotocol/server";
import type { Subscriber } from "../../features/inbox/subscriptions.ts";

/** What a handler knows of the HTTP request behind a message. */
export interface Exchange {
  /** Its `session` is the `Mcp-Session-Id`, or empty. */
  caller: Subscriber;
  headers: IncomingHttpHeaders;
  /** Called when a request begins to wait. The signal aborts on a hang-up or a cancellation. */
  startWait(requestId: RequestId): AbortSignal;
}

/** `AuthInfo` is the one value that the SDK carries from a transport to a handler. */
export const carry = (exchange: Exchange): AuthInfo => ({ token: "", clientId: "", scopes: [], extra: { exchange } });

export const exchangeOf = (context: ServerContext) => context.http?.authInfo?.extra?.exchange as Exchange;
