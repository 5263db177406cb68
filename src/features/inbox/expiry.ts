import { takeLock } from "../../db/locks.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Chore } from "../broker.ts";

/** Reads already skip expired mail. This only takes it out of the index of unread rows. */
export const expireMail: Chore = {
  name: "expire mail",
  everyMs: 5000,
  async run({ db, clock }) {
    await db.sql`
      update inbox set state = 'expired' where ctid = any(array(
        select ctid from inbox where state in ('waiting', 'seen') and expires_at <= ${clock.now()}
        limit 50000 for update skip locked
      ))`;
  },
};

/** Takes all unread mail out of some inboxes, at commit. History keeps it, as expired. */
export function emptyInboxes(tx: Tx, workspace: number, agentIds: number[]): void {
  tx.atCommit(() => [
    takeLock(tx.sql, "mail", workspace),
    tx.sql`update inbox set state = 'expired' where agent_id = any(${agentIds}::int[]) and state in ('waiting', 'seen')`,
  ]);
}
