import { takeLock } from "../../db/locks.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Broker } from "../broker.ts";
import { deliver } from "./deliver.ts";
import type { Letter } from "./letter.ts";

export interface Notice {
  workspaceId: number;
  /** An agent's or a person's id. A pruned one gets nothing. */
  to: number;
  type: "task" | "run" | "alert";
  content: string;
  /** Lets `withdrawNotices` expire it. */
  topic?: string;
}

interface Outbox {
  letters: Letter[];
  withdrawn: Set<string>;
}

const outboxes = new WeakMap<Tx, Outbox>();

/** A transaction's mail goes last, with its commit, so that the mail lock is held for no round trip. */
function outboxOf(broker: Broker, tx: Tx, workspace: number): Outbox {
  const existing = outboxes.get(tx);
  if (existing) return existing;
  const outbox: Outbox = { letters: [], withdrawn: new Set() };
  outboxes.set(tx, outbox);
  tx.atCommit(() => {
    const statements = [takeLock(tx.sql, "mail", workspace)];
    if (outbox.withdrawn.size > 0) {
      statements.push(tx.sql`
        update inbox set state = 'expired' where ctid = any(array(
          select i.ctid from unnest(${[...outbox.withdrawn]}::text[]) as t(topic), lateral (
            select ctid from inbox
            where topic = t.topic and workspace_id = ${workspace} and state in ('waiting', 'seen') offset 0
          ) i
        ))`);
    }
    if (outbox.letters.length > 0) statements.push(deliver(broker, tx.sql, workspace, outbox.letters));
    return statements;
  });
  return outbox;
}

/** Sends direct mail from the broker, in the transaction of the change it reports. One workspace per transaction. */
export function sendNotice(broker: Broker, tx: Tx, { workspaceId, to, ...notice }: Notice): void {
  outboxOf(broker, tx, workspaceId).letters.push({ ...notice, audience: { kind: "agent", id: to } });
}

/** Expires the unread notices about a topic, including those that this transaction has sent so far. */
export function withdrawNotices(broker: Broker, tx: Tx, workspaceId: number, topic: string): void {
  const outbox = outboxOf(broker, tx, workspaceId);
  outbox.withdrawn.add(topic);
  outbox.letters = outbox.letters.filter((letter) => letter.topic !== topic);
}
