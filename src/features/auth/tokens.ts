import { hash, randomBytes } from "node:crypto";
import { tokens } from "../../../drizzle/auth.ts";
import { nextId } from "../../db/counters.ts";
import { only } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import { type Actor, audit } from "../oversight/audit.ts";
import type { User } from "./users.ts";

/** The prefix lets secret scanners and people recognise a token. */
export const newSecret = (prefix = "abk") => `${prefix}_${randomBytes(24).toString("hex")}`;

/** Secrets are random and long, so a fast hash protects them. */
export const hashSecret = (secret: string) => hash("sha256", secret);

type Row = typeof tokens.$inferInsert;

export interface NewToken extends Pick<Row, "scope" | "agentId" | "parentId" | "label" | "expiresAt"> {
  user: User;
  kind?: Row["kind"];
  /** Left out for a token that is only used through signed references. */
  secret?: string;
}

/** Gives the token's internal `id`, and the `number` that users know it by. */
export async function storeToken(tx: Tx, actor: Actor, { user, secret, kind = "issued", ...token }: NewToken) {
  const { workspaceId, at } = actor;
  const number = await nextId(tx, workspaceId, "token");
  const hashed = secret === undefined ? null : hashSecret(secret);
  const { id } = only(
    await tx.orm
      .insert(tokens)
      .values({ ...token, kind, workspaceId, number, userId: user.id, hash: hashed, createdAt: at })
      .returning({ id: tokens.id }),
  );
  // A run's token is covered by the entries for its run.
  if (kind !== "run") await audit(tx, actor, "token.create", { id: number, user: user.name, scope: token.scope });
  tx.hint({ kind: "token", workspace: workspaceId, id, name: number, users: [user.id] });
  return { id, number };
}

/** Revokes tokens by internal id, with all they created for their own user. Needs the board lock. */
export async function revokeTokens(tx: Tx, actor: Actor, ids: number[]): Promise<number[]> {
  const revoked = await tx.sql<{ id: number; number: number; user_id: number; kind: Row["kind"] }[]>`
    with recursive family as (
      select unnest(${ids}::int[]) as id
      union select child.id from tokens child join family on child.parent_id = family.id
    )
    update tokens set revoked_at = ${actor.at}
    where id = any(array(select id from family)) and revoked_at is null
    returning id, number, user_id, kind`;
  for (const token of revoked) {
    tx.hint({ kind: "token", workspace: actor.workspaceId, id: token.id, name: token.number, users: [token.user_id] });
  }
  const numbers = revoked.filter((token) => token.kind !== "run").map((token) => token.number);
  if (numbers.length > 0) await audit(tx, actor, "token.revoke", { ids: numbers });
  return numbers;
}
