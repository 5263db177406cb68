// Subscriptions in 2026-07-28: one `subscriptions/listen` request names them, and its own response delivers on them.

import type { ServerResponse } from "node:http";
import { createMcpHandler, type SubscriptionsListenRequest } from "@modelcontextprotocol/server";
import { stopAll } from "../../core/bus.ts";
import { BrokerError } from "../../core/errors.ts";
import { limits } from "../../core/limits.ts";
import { checkRoom, openStream } from "../../dispatch/open-stream.ts";
import type { Broker } from "../../features/broker.ts";
import type { Agent, Principal } from "../../features/operation.ts";
import { followInbox } from "./follow-inbox.ts";
import { findInbox } from "./resources.ts";
import { createServer } from "./server.ts";

async function readableInboxes(broker: Broker, principal: Principal, uris: string[]) {
  if (uris.length > limits.list) {
    throw new BrokerError("too_large", `One stream follows at most ${limits.list} resources. Open another.`);
  }
  const inboxes = new Map<string, Agent>();
  for (const uri of uris) {
    const agent = await findInbox(broker, principal, uri);
    if (agent) inboxes.set(uri, agent);
  }
  return inboxes;
}

/**
 * The SDK serves the stream, but would honour any URI and share one bus among all callers. So each stream gets a
 * handler of its own, which sees only the inboxes that the caller may read. Its acknowledgement lists those.
 */
export async function listen(
  broker: Broker,
  principal: Principal,
  message: SubscriptionsListenRequest,
  { request, response }: { request: Request; response: ServerResponse },
): Promise<Response> {
  const { notifications } = message.params;
  const inboxes = await readableInboxes(broker, principal, notifications.resourceSubscriptions ?? []);
  checkRoom(broker, principal, inboxes.size + 1);
  const allowed = { ...notifications, resourceSubscriptions: [...inboxes.keys()] };
  const parsedBody = { ...message, params: { ...message.params, notifications: allowed } };

  const handler = createMcpHandler(({ era }) => createServer(broker, era));
  const answer = await handler.fetch(request, { parsedBody });
  if (response.destroyed) return answer;

  // A client that has stopped reading is owed one notification per inbox, however much mail comes meanwhile.
  const owed = new Set<string>();
  function flush() {
    if (response.writableNeedDrain) return;
    for (const uri of owed) handler.notify.resourceUpdated(uri);
    owed.clear();
  }
  const stops = [...inboxes].map(
    ([uri, agent]) =>
      followInbox(broker, principal, agent, () => {
        owed.add(uri);
        flush();
      }).stop,
  );
  response.on("drain", flush).once("close", stopAll(...stops, openStream(broker, { principal }, handler.close)));
  return answer;
}
