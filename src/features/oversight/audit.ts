import { auditLog } from "../../../drizzle/oversight.ts";
import { nextId } from "../../db/counters.ts";
import type { Tx } from "../../db/transaction.ts";

/** Who makes a change, where and when. A `Principal` with the time fits. */
export interface Actor {
  workspaceId: number;
  userName: string;
  at: Date;
}

/** Records a change in the transaction that makes it. Details hold names and ids, never a secret or a user's text. */
export async function audit(tx: Tx, actor: Actor, action: string, details: Record<string, unknown> = {}) {
  const { workspaceId, at } = actor;
  const id = await nextId(tx, workspaceId, "audit");
  await tx.orm.insert(auditLog).values({ workspaceId, id, at, actor: actor.userName, action, details });
  tx.hint({ kind: "audit", workspace: workspaceId, id, users: [] });
}
