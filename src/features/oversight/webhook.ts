import { DAY, earlier } from "../../core/clock.ts";
import type { Broker, Chore } from "../broker.ts";

const TIMEOUT_MS = 5000;

interface Posting {
  kind: string;
  text: string;
  at: Date;
  workspace?: string;
  id?: number;
  agent?: string | null;
}

/** Says whether the webhook took it. Its URL is a secret, and is never logged. */
export async function postToWebhook({ config, log, url }: Broker, alert: Posting): Promise<boolean> {
  if (!config.alertWebhook) return false;
  const text = `Agent Broker${alert.workspace ? ` (${alert.workspace})` : ""}: ${alert.text}`;
  try {
    const response = await fetch(config.alertWebhook, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ ...alert, agent: alert.agent ?? undefined, text, broker: url }),
      // A followed redirect turns into a GET, whose success would pass for delivery.
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    if (!response.ok) log.warn({ status: response.status }, "the alert webhook refused an alert");
    return response.ok;
  } catch (err) {
    log.warn({ err }, "the alert webhook did not answer");
    return false;
  }
}

/** Takes the alert that is due next. Setting its retry first keeps other instances off it, and survives a crash. */
async function takeDue({ db, clock }: Broker) {
  const now = clock.now();
  const oldest = earlier(now, DAY);
  const [due] = await db.sql<(Posting & { id: number; workspace_id: number })[]>`
    update alerts a
    set attempts = attempts + 1, post_at = ${now}::timestamptz + interval '10 seconds' * 2 ^ least(attempts, 8)
    from workspaces w
    where w.id = a.workspace_id and (a.workspace_id, a.id) = (
      select workspace_id, id from alerts where post_at between ${oldest} and ${now} and at > ${oldest}
      order by post_at limit 1 for update skip locked
    )
    returning a.workspace_id, w.name as workspace, a.id, a.at, a.kind, a.text, a.agent`;
  return due;
}

export const postAlerts: Chore = {
  name: "post alerts",
  everyMs: 1000,
  async run(broker) {
    while (broker.config.alertWebhook && !broker.closing.aborted) {
      const due = await takeDue(broker);
      if (!due) return;
      const { workspace_id, ...alert } = due;
      if (!(await postToWebhook(broker, alert))) return;
      await broker.db.sql`update alerts set post_at = null where workspace_id = ${workspace_id} and id = ${alert.id}`;
    }
  },
};
