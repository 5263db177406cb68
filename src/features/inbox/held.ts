import { DAY, earlier } from "../../core/clock.ts";
import { limits } from "../../core/limits.ts";
import { alongIndexes, takeLock } from "../../db/locks.ts";
import { type Tx, withLock } from "../../db/transaction.ts";
import type { Chore } from "../broker.ts";
import type { Agent } from "../operation.ts";
import { sendNotice } from "./notices.ts";

const holdsEndAt = (now: Date) => earlier(now, limits.holdDays * DAY);

/**
 * Gives a new agent the mail held for its name. Under the mail lock, a send either comes before this and is picked up,
 * or comes after and finds the agent.
 */
export function collectHeldMail(tx: Tx, agent: Agent, now: Date): void {
  const { sql } = tx;
  tx.atCommit(() => [
    takeLock(sql, "mail", agent.workspaceId),
    sql`
      with collected as (
        update messages
        set held_for = null, recipient_id = ${agent.id}, recipient_user_id = ${agent.userId}, address = ${agent.name}
        where workspace_id = ${agent.workspaceId} and held_for = ${agent.key}
          and sent_at > ${holdsEndAt(now)} and (expires_at is null or expires_at > ${now})
        returning workspace_id, id, expires_at
      )
      insert into inbox (workspace_id, message_id, agent_id, direct, wakes, expires_at)
      select workspace_id, id, ${agent.id}, true, true, expires_at from collected`,
  ]);
}

export const expireHeldMail: Chore = {
  name: "expire held mail",
  everyMs: 2000,
  async run(broker) {
    const { db, clock } = broker;
    const now = clock.now();
    const overdue = (sql: Tx["sql"]) =>
      sql`held_for is not null and (sent_at <= ${holdsEndAt(now)} or expires_at <= ${now})`;
    const due = await alongIndexes(
      db.sql,
      db.sql<{ id: number }[]>`select distinct workspace_id as id from messages where ${overdue(db.sql)}`,
    );
    for (const { id: workspaceId } of due) {
      await withLock(db, "mail", workspaceId, async (tx) => {
        const expired = await tx.sql<{ id: number; sender_id: number; address: string }[]>`
          update messages set held_for = null, expires_at = least(expires_at, ${now})
          where workspace_id = ${workspaceId} and ${overdue(tx.sql)}
          returning id, sender_id, address`;
        for (const { id, sender_id, address } of expired) {
          const content = `Your held message ${id} expired unread: nobody registered as ${address}.`;
          sendNotice(broker, tx, { workspaceId, to: sender_id, type: "alert", content });
        }
      });
    }
  },
};
