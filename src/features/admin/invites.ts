import { and, eq, gt, isNull, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { tokens, users } from "../../../drizzle/auth.ts";
import { invites } from "../../../drizzle/invites.ts";
import type { Queries } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import { type Actor, audit } from "../oversight/audit.ts";

const inviters = alias(users, "inviters");

/** The invites that could be redeemed now, oldest first. */
export const openInvites = ({ orm }: Queries, now: Date, ...where: SQL[]) =>
  orm
    .select({ invite: invites, user: users.name, inviter: inviters.name, token: tokens })
    .from(invites)
    .innerJoin(users, eq(users.id, invites.userId))
    .innerJoin(tokens, eq(tokens.id, invites.tokenId))
    .innerJoin(inviters, eq(inviters.id, tokens.userId))
    .where(and(gt(invites.expiresAt, now), isNull(tokens.revokedAt), ...where))
    .orderBy(invites.id);

export async function recordInvite(
  tx: Tx,
  actor: Actor,
  action: "create" | "redeem" | "revoke",
  details: { id: number; user: string },
) {
  await audit(tx, actor, `invite.${action}`, details);
  tx.hint({ kind: "user", workspace: actor.workspaceId, name: details.user });
}
