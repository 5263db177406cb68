import { eq } from "drizzle-orm";
import { z } from "zod";
import { invites } from "../../../drizzle/invites.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { withBoard } from "../../db/transaction.ts";
import { defineOperation } from "../operation.ts";
import { openInvites, recordInvite } from "./invites.ts";

export const revokeInvite = defineOperation({
  name: "revoke_invite",
  description: "Withdraws an invite that has not been redeemed.",
  access: { scope: "admin", agent: "optional", pinned: false },
  input: z.object({ id: field.id }),
  output: z.object({ id: field.id, user: z.string() }),
  handler: ({ broker, principal }, { id }) =>
    withBoard(broker.db, principal.workspaceId, async (tx) => {
      const at = broker.clock.now();
      const [found] = await openInvites(tx, at, eq(invites.workspaceId, principal.workspaceId), eq(invites.id, id));
      if (!found) {
        throw new BrokerError("not_found", `There is no open invite ${id}. If it was redeemed, revoke its token.`);
      }
      await tx.orm.delete(invites).where(eq(invites.hash, found.invite.hash));
      await recordInvite(tx, { ...principal, at }, "revoke", { id, user: found.user });
      return { id, user: found.user };
    }),
});
