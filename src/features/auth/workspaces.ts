import { counters, workspaces } from "../../../drizzle/auth.ts";
import { keyOf } from "../../core/names.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Principal } from "../operation.ts";

export const FIRST_WORKSPACE = "default";
export const FIRST_USER = "admin";

/** The first workspace belongs to whoever runs the server. */
export const inFirstWorkspace = (principal: Principal) => principal.workspaceName === FIRST_WORKSPACE;

/** Gives the new workspace's id, or nothing when the name is taken. */
export async function insertWorkspace(tx: Tx, name: string, at: Date): Promise<number | undefined> {
  const [created] = await tx.orm
    .insert(workspaces)
    .values({ name, key: keyOf(name), createdAt: at })
    .onConflictDoNothing()
    .returning({ id: workspaces.id });
  if (created) await tx.orm.insert(counters).values({ workspaceId: created.id, name: "message", value: 0 });
  return created?.id;
}
