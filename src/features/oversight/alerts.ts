import { alerts } from "../../../drizzle/oversight.ts";
import { nextId } from "../../db/counters.ts";
import type { Tx } from "../../db/transaction.ts";

export interface Alert {
  workspaceId: number;
  at: Date;
  kind: string;
  /** For a person. It may leave for a webhook, so it holds names and ids, and no text that an agent wrote. */
  text: string;
  /** Who sees it, besides admins. */
  userId?: number;
  agent?: string;
}

/** Stores something a person should know, in the transaction of its cause. */
export async function raiseAlert(tx: Tx, alert: Alert) {
  const id = await nextId(tx, alert.workspaceId, "alert");
  await tx.orm.insert(alerts).values({ ...alert, id, postAt: alert.at });
  tx.hint({ kind: "alert", workspace: alert.workspaceId, id, users: alert.userId ? [alert.userId] : [] });
}
