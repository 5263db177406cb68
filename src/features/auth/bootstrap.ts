import { and, eq, isNull } from "drizzle-orm";
import { tokens, workspaces } from "../../../drizzle/auth.ts";
import { DAY, later } from "../../core/clock.ts";
import { StartupError } from "../../core/errors.ts";
import { type Db, only } from "../../db/pool.ts";
import { type Tx, transaction, withBoard } from "../../db/transaction.ts";
import type { Broker } from "../broker.ts";
import type { Scope } from "../operation.ts";
import type { Actor } from "../oversight/audit.ts";
import { signToken } from "./signed-tokens.ts";
import { hashSecret, newSecret, revokeTokens, storeToken } from "./tokens.ts";
import { ensureUser, type User } from "./users.ts";
import { FIRST_USER, FIRST_WORKSPACE, insertWorkspace } from "./workspaces.ts";

/** Acts for whoever has the database itself, creating the first workspace and its admin if need be. */
async function asOperator<T>(db: Db, work: (tx: Tx, actor: Actor, admin: User) => Promise<T>): Promise<T> {
  const at = new Date();
  const find = () => db.orm.select({ id: workspaces.id }).from(workspaces).where(eq(workspaces.key, FIRST_WORKSPACE));
  if ((await find()).length === 0) await transaction(db, (tx) => insertWorkspace(tx, FIRST_WORKSPACE, at));
  const actor = { workspaceId: only(await find()).id, userName: "broker", at };
  return withBoard(db, actor.workspaceId, async (tx) => work(tx, actor, await ensureUser(tx, actor, FIRST_USER)));
}

/** A new token of user `admin` in the first workspace. */
export function issueLocalToken(db: Db, token: { scope: Scope; label: string }): Promise<string> {
  return asOperator(db, async (tx, actor, user) => {
    const secret = newSecret();
    await storeToken(tx, actor, { ...token, user, secret });
    return secret;
  });
}

/** An `agent` token of user `admin` that no file has to keep: every start signs a new reference to one stored token. */
export async function signLocalToken(broker: Broker, label: string): Promise<string> {
  const { id } = await asOperator(broker.db, async (tx, actor, user) => {
    const usable = and(
      eq(tokens.userId, user.id),
      eq(tokens.label, label),
      isNull(tokens.hash),
      isNull(tokens.revokedAt),
    );
    const [stored] = await tx.orm.select({ id: tokens.id }).from(tokens).where(usable);
    return stored ?? storeToken(tx, actor, { user, scope: "agent", label });
  });
  return signToken(broker, id, later(broker.clock.now(), 3650 * DAY));
}

/** Makes sure of the first workspace, and makes `BROKER_ADMIN_TOKEN` work in place of its earlier value. */
export function bootstrap(db: Db, adminToken: string | undefined): Promise<void> {
  return asOperator(db, async (tx, actor, user) => {
    if (!adminToken) return;
    const [same] = await tx.orm
      .select()
      .from(tokens)
      .where(eq(tokens.hash, hashSecret(adminToken)));
    if (same?.kind === "setting") return;
    if (same) throw new StartupError("Bad setting BROKER_ADMIN_TOKEN: it is an issued token. Choose a new value.");

    // Forgetting the old hash lets a deployment roll back to the earlier value.
    const replaced = await tx.orm.update(tokens).set({ hash: null }).where(eq(tokens.kind, "setting")).returning();
    await revokeTokens(
      tx,
      actor,
      replaced.map((token) => token.id),
    );
    await storeToken(tx, actor, {
      user,
      secret: adminToken,
      scope: "admin",
      kind: "setting",
      label: "BROKER_ADMIN_TOKEN",
    });
  });
}
