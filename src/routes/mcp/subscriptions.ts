// Subscriptions in the 2025 revisions: `resources/subscribe` stores one, and the session's GET stream delivers on it.
import type { ServerResponse } from "node:http";
import { checkRoom, openStream } from "../../dispatch/open-stream.ts";
import { agentById } from "../../features/agents/directory.ts";
import type { Broker } from "../../features/broker.ts";
import {
  onSubscriptionsChange,
  type Subscriber,
  subscribe,
  subscriptionsOf,
} from "../../features/inbox/subscriptions.ts";
import { startEventStream } from "../event-stream.ts";
import { followInbox } from "./follow-inbox.ts";
import { requireInbox } from "./resources.ts";

export async function subscribeTo(broker: Broker, subscriber: Subscriber, uri: string): Promise<void> {
  // Nothing under another scheme ever changes here, and the conformance suite expects such a request to succeed.
  if (!uri.startsWith("broker:")) return;
  const agent = await requireInbox(broker, subscriber.principal, uri);
  await subscribe(broker, subscriber, { agentId: agent.id, uri });
}

export function streamUpdates(broker: Broker, subscriber: Subscriber, response: ServerResponse): void {
  const { principal } = subscriber;
  checkRoom(broker, principal);
  /** How to stop following each inbox, by agent id and URI. */
  const following = new Map<string, () => void>();
  let closed = false;
  let loaded = Promise.resolve();

  const stream = startEventStream(response, () => {
    closed = true;
    for (const stop of [close, stopReloading, ...following.values()]) stop();
  });

  async function notify(key: string, uri: string) {
    // An unsubscribe that came before this mail may still be loading.
    await loaded;
    if (!following.has(key)) return;
    stream.send(JSON.stringify({ jsonrpc: "2.0", method: "notifications/resources/updated", params: { uri } }));
  }

  async function load() {
    const stored = await subscriptionsOf(broker, subscriber);
    const wanted = new Map(stored.map((subscription) => [`${subscription.agentId} ${subscription.uri}`, subscription]));
    for (const [key, stop] of following) if (!wanted.has(key) && following.delete(key)) stop();
    for (const [key, { agentId, uri }] of wanted) {
      const agent = following.has(key) ? undefined : await agentById(broker, agentId);
      if (!agent || closed) continue;
      checkRoom(broker, principal);
      const inbox = followInbox(broker, principal, agent, () => notify(key, uri));
      following.set(key, inbox.stop);
      // Mail may have come while no stream was open, or before this instance heard of the subscription.
      void inbox.catchUp();
    }
  }

  // A stream that cannot load ends, so that its client opens another.
  function reload() {
    loaded = loaded.then(load).catch(stream.end);
  }

  const close = openStream(broker, { principal }, stream.end);
  const stopReloading = onSubscriptionsChange(broker, subscriber, reload);
  reload();
}
