import { and, eq } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import { users } from "../../../drizzle/auth.ts";
import { keyOf, personName } from "../../core/names.ts";
import { only, type Queries } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import { type Actor, audit } from "../oversight/audit.ts";

export interface User {
  id: number;
  name: string;
}

export async function findUser({ orm }: Queries, workspaceId: number, name: string): Promise<User | undefined> {
  const [user] = await orm
    .select({ id: users.id, name: users.name })
    .from(users)
    .where(and(eq(users.workspaceId, workspaceId), eq(users.key, keyOf(name))));
  return user;
}

/** Finds a user, or creates one with an inbox of their own. Needs the board lock. */
export async function ensureUser(tx: Tx, actor: Actor, name: string): Promise<User> {
  const { workspaceId, at } = actor;
  const existing = await findUser(tx, workspaceId, name);
  if (existing) return existing;

  const { id } = only(
    await tx.orm
      .insert(users)
      .values({ workspaceId, name, key: keyOf(name), createdAt: at })
      .returning({ id: users.id }),
  );
  await tx.orm.insert(agents).values({
    workspaceId,
    userId: id,
    name: personName(name),
    key: keyOf(personName(name)),
    person: true,
    role: "person",
    lastSeen: new Date(0),
  });
  await audit(tx, actor, "user.create", { user: name });
  tx.hint({ kind: "user", workspace: workspaceId, name });
  return { id, name };
}
