import { eq } from "drizzle-orm";
import { z } from "zod";
import { invites } from "../../../drizzle/invites.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import type { Queries } from "../../db/pool.ts";
import { withBoard } from "../../db/transaction.ts";
import { hashSecret, newSecret, storeToken } from "../auth/tokens.ts";
import { defineOperation } from "../operation.ts";
import { openInvites, recordInvite } from "./invites.ts";

export const redeemInvite = defineOperation({
  name: "redeem_invite",
  description: "Exchanges an invite's code for an `agent` token, whose secret is shown once. Needs no token.",
  access: { scope: "public", agent: "unresolved", pinned: true },
  input: z.object({ code: field.text(200), label: field.text(100).default("invite").describe("For the token") }),
  output: z.object({ id: field.id, token: z.string(), user: z.string(), expires_at: field.time.optional() }),
  async handler({ broker }, { code, label }) {
    const thisCode = eq(invites.hash, hashSecret(code));
    async function find(queries: Queries) {
      const [found] = await openInvites(queries, broker.clock.now(), thisCode);
      if (found) return found;
      throw new BrokerError("unauthorized", "This invite is unknown, used, withdrawn or expired. Ask for a new one.");
    }

    const { workspaceId } = (await find(broker.db)).invite;
    return withBoard(broker.db, workspaceId, async (tx) => {
      // Only the look under the lock proves that nobody else has used it.
      const { invite, user, token: origin } = await find(tx);
      const actor = { workspaceId, userName: user, at: broker.clock.now() };
      await tx.orm.delete(invites).where(thisCode);
      await recordInvite(tx, actor, "redeem", { id: invite.id, user });

      // The token is bound to the inviter's as if `create_token` had made it.
      const { expiresAt } = origin;
      const secret = newSecret();
      const { number } = await storeToken(tx, actor, {
        user: { id: invite.userId, name: user },
        secret,
        scope: "agent",
        label,
        expiresAt,
        parentId: origin.userId === invite.userId ? origin.id : null,
      });
      return { id: number, token: secret, user, expires_at: expiresAt?.toISOString() };
    });
  },
});
