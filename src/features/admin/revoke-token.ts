import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { tokens } from "../../../drizzle/auth.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { withBoard } from "../../db/transaction.ts";
import { revokeTokens } from "../auth/tokens.ts";
import { defineOperation } from "../operation.ts";
import { managedBy } from "./list-tokens.ts";

export const revokeToken = defineOperation({
  name: "revoke_token",
  description: "Revokes a token and those it created for its own user. Their open waits and streams end.",
  access: { scope: "agent", agent: "optional", pinned: false },
  input: z.object({ id: field.id }),
  output: z.object({ id: field.id, revoked: z.array(field.id).describe("Every token that this call ended") }),
  handler: ({ broker, principal }, { id }) =>
    withBoard(broker.db, principal.workspaceId, async (tx) => {
      const [token] = await tx.orm
        .select()
        .from(tokens)
        .where(and(managedBy(principal), eq(tokens.number, id)));
      if (!token) throw new BrokerError("not_found", `You have no token ${id}. list_tokens shows the ids.`);
      // Otherwise a token handed to an agent could lock its user out of the workspace.
      if (token.scope === "admin" && principal.scope !== "admin") {
        throw new BrokerError("forbidden", "Only an admin token revokes an admin token.");
      }
      return { id, revoked: await revokeTokens(tx, { ...principal, at: broker.clock.now() }, [token.id]) };
    }),
});
