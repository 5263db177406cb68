import { and, desc, eq, gte } from "drizzle-orm";
import { workspaces } from "../../../drizzle/auth.ts";
import { alerts } from "../../../drizzle/oversight.ts";
import { earlier, SECOND } from "../../core/clock.ts";
import { only } from "../../db/pool.ts";
import { withBoard } from "../../db/transaction.ts";
import { FIRST_WORKSPACE } from "../auth/workspaces.ts";
import { type Broker, type Chore, perBroker } from "../broker.ts";
import { raiseAlert } from "../oversight/alerts.ts";
import { postToWebhook } from "../oversight/webhook.ts";

/** Anything shorter, such as a restart of Postgres, is only logged. */
const WORTH_TELLING_MS = 5 * SECOND;
const REPEAT_AFTER_MS = 300 * SECOND;

interface Outage {
  since: Date;
  /** It has lasted long enough for an alert. */
  long?: boolean;
  told?: boolean;
}

const outages = perBroker(() => ({}) as { database?: Outage; listener?: Outage });

/** Raises an alert for the admins of the first workspace, unless another instance has since `since`. */
async function raiseOnce({ db, clock }: Broker, kind: string, text: string, since: Date) {
  const { id: workspaceId } = only(await db.orm.select().from(workspaces).where(eq(workspaces.key, FIRST_WORKSPACE)));
  await withBoard(db, workspaceId, async (tx) => {
    const raised = await tx.orm
      .select({ id: alerts.id })
      .from(alerts)
      .where(and(eq(alerts.workspaceId, workspaceId), eq(alerts.kind, kind), gte(alerts.at, since)))
      .orderBy(desc(alerts.id))
      .limit(1);
    if (raised.length === 0) await raiseAlert(tx, { workspaceId, at: clock.now(), kind, text });
  });
}

function prolong(outage: Outage | undefined, now: Date): Outage {
  const since = outage?.since ?? now;
  return { ...outage, since, long: since <= earlier(now, WORTH_TELLING_MS) };
}

/** Nothing can be stored while the database is away, so one instance posts at once, and the record follows. */
export const reportDatabaseOutage: Chore = {
  name: "report a database outage",
  everyMs: 500,
  async run(broker) {
    const state = outages(broker);
    const now = broker.clock.now();
    if (broker.db.breaker.open) {
      const outage = prolong(state.database, now);
      state.database = outage;
      if (!outage.long || outage.told || !broker.listener.herald) return;
      const text = "The database does not answer. Calls fail with unavailable until it does.";
      outage.told = await postToWebhook(broker, { kind: "database_down", at: outage.since, text });
      return;
    }
    if (state.database?.long) {
      const { since } = state.database;
      await raiseOnce(
        broker,
        "database_back",
        `The database was down from ${since.toISOString()}, and is back.`,
        since,
      );
    }
    state.database = undefined;
  },
};

export const reportListenerOutage: Chore = {
  name: "report a listener outage",
  everyMs: 500,
  async run(broker) {
    const state = outages(broker);
    const now = broker.clock.now();
    state.listener = broker.listener.connected || broker.db.breaker.open ? undefined : prolong(state.listener, now);
    const outage = state.listener;
    if (!outage?.long || outage.told) return;
    const text = "The listener cannot connect to the database. Nothing is lost, but waits fall back on polling.";
    await raiseOnce(broker, "listener_down", text, earlier(now, REPEAT_AFTER_MS));
    outage.told = true;
  },
};
