import { z } from "zod";
import { DAY, later } from "../../core/clock.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import { withBoard } from "../../db/transaction.ts";
import { loadPrincipal, unauthorized, validUntil } from "../auth/authenticate.ts";
import { newSecret, storeToken } from "../auth/tokens.ts";
import { ensureUser } from "../auth/users.ts";
import { defineOperation, type Principal, scopes } from "../operation.ts";
import { enrol } from "../presence/enrol.ts";

/** A token never outlives the one that creates it, nor the dashboard sign-in that stands for that one. */
function expiryFor(principal: Principal, asked: Date | undefined): Date | null {
  const end = validUntil(principal);
  const expiresAt = Number.isFinite(end) ? new Date(end) : null;
  if (asked && expiresAt && asked > expiresAt) {
    throw new BrokerError(
      "forbidden",
      `A new token cannot outlive yours, which ends at ${expiresAt.toISOString()}. Ask for fewer days, or leave them out.`,
    );
  }
  return asked ?? expiresAt;
}

export const createToken = defineOperation({
  name: "create_token",
  description: "Creates a token, no stronger and no longer-lived than the caller's. Its secret is shown once.",
  access: { scope: "agent", agent: "optional", pinned: false },
  input: z.object({
    user: field.name.optional().describe("Another user, created if new. Needs `admin`"),
    scope: z.enum(scopes).default("agent"),
    agent: field.name.optional().describe("Pins the token to this agent, created if new"),
    label: field.text(100).optional(),
    expires_in_days: z.number().positive().max(3650).optional(),
  }),
  output: z.object({ id: field.id, token: z.string(), expires_at: field.time.optional() }),
  async handler({ broker, principal }, { user: userName = principal.userName, scope, agent, label, expires_in_days }) {
    const forSelf = keyOf(userName) === keyOf(principal.userName);
    if (principal.scope !== "admin" && (!forSelf || scope === "admin")) {
      throw new BrokerError(
        "forbidden",
        "Only an admin token creates an admin token, or one for another user. Ask an admin.",
      );
    }
    if (agent && scope === "admin") {
      throw new BrokerError("validation_error", 'A pinned token cannot be an admin. Leave out "agent" or "scope".');
    }
    const actor = { ...principal, at: broker.clock.now() };
    const expiresAt = expiryFor(principal, expires_in_days ? later(actor.at, expires_in_days * DAY) : undefined);

    return withBoard(broker.db, principal.workspaceId, async (tx) => {
      // A revocation that commits first must not leave a live child behind.
      if (!(await loadPrincipal(tx, principal.tokenId))) throw unauthorized();
      const user = await ensureUser(tx, actor, userName);
      const pinned = agent ? await enrol(tx, { ...actor, userId: user.id, name: agent }) : undefined;
      const secret = newSecret();
      const parentId = forSelf ? principal.tokenId : null;
      const { number } = await storeToken(tx, actor, {
        user,
        secret,
        scope,
        label,
        expiresAt,
        parentId,
        agentId: pinned?.agent.id,
      });
      return { id: number, token: secret, expires_at: expiresAt?.toISOString() };
    });
  },
});
