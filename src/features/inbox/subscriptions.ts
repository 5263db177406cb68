import { and, eq, lt } from "drizzle-orm";
import { subscriptions } from "../../../drizzle/subscriptions.ts";
import { DAY, earlier } from "../../core/clock.ts";
import { limits } from "../../core/limits.ts";
import { type Tx, transaction } from "../../db/transaction.ts";
import { type Broker, type Chore, perBroker } from "../broker.ts";
import type { Principal } from "../operation.ts";

/** One MCP session of one token. */
export interface Subscriber {
  principal: Principal;
  session: string;
}

export interface Subscription {
  agentId: number;
  uri: string;
}

const heldBy = ({ principal, session }: Subscriber) =>
  and(eq(subscriptions.tokenId, principal.tokenId), eq(subscriptions.session, session));

function changed(tx: Tx, { principal, session }: Subscriber) {
  tx.hint({ kind: "subscription", workspace: principal.workspaceId, id: principal.tokenId, name: session });
}

export function subscribe({ db, clock }: Broker, subscriber: Subscriber, { agentId, uri }: Subscription) {
  const { principal, session } = subscriber;
  const set = { uri, usedAt: clock.now() };
  return transaction(db, async (tx) => {
    await tx.orm
      .insert(subscriptions)
      .values({ tokenId: principal.tokenId, session, agentId, ...set })
      .onConflictDoUpdate({ target: [subscriptions.tokenId, subscriptions.session, subscriptions.agentId], set });
    changed(tx, subscriber);
  });
}

/** Ends one subscription or, without `uri`, all of them. */
export function unsubscribe({ db }: Broker, subscriber: Subscriber, uri?: string) {
  return transaction(db, async (tx) => {
    const where = and(heldBy(subscriber), uri === undefined ? undefined : eq(subscriptions.uri, uri));
    const { length } = await tx.orm.delete(subscriptions).where(where).returning({ uri: subscriptions.uri });
    if (length > 0) changed(tx, subscriber);
  });
}

/** Reading them counts as using them. */
export function subscriptionsOf({ db, clock }: Broker, subscriber: Subscriber): Promise<Subscription[]> {
  return db.orm
    .update(subscriptions)
    .set({ usedAt: clock.now() })
    .where(heldBy(subscriber))
    .returning({ agentId: subscriptions.agentId, uri: subscriptions.uri });
}

const connected = perBroker(() => new Set<Subscriber>());

/** Calls `reload` whenever a connected subscriber's subscriptions may have changed. Returns how to stop. */
export function onSubscriptionsChange(broker: Broker, subscriber: Subscriber, reload: () => void): () => void {
  const { workspaceId: workspace, tokenId: id } = subscriber.principal;
  const stop = broker.bus.on({ kind: "subscription", workspace, id }, (hint) => {
    if (!hint || hint.name === subscriber.session) reload();
  });
  connected(broker).add(subscriber);
  return () => {
    stop();
    connected(broker).delete(subscriber);
  };
}

/** Most clients never say that a session has ended. */
export const forgetSubscriptions: Chore = {
  name: "forget subscriptions",
  everyMs: DAY / 4,
  async run(broker) {
    for (const subscriber of connected(broker)) await subscriptionsOf(broker, subscriber);
    const abandoned = lt(subscriptions.usedAt, earlier(broker.clock.now(), limits.subscriptionDays * DAY));
    await broker.db.orm.delete(subscriptions).where(abandoned);
  },
};
