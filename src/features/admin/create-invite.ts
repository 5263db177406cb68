import { z } from "zod";
import { invites } from "../../../drizzle/invites.ts";
import { DAY, later } from "../../core/clock.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { isLoopback } from "../../core/loopback.ts";
import { nextId } from "../../db/counters.ts";
import { withBoard } from "../../db/transaction.ts";
import { hashSecret, newSecret } from "../auth/tokens.ts";
import { ensureUser } from "../auth/users.ts";
import { defineOperation } from "../operation.ts";
import { recordInvite } from "./invites.ts";

const ONLY_HERE =
  "This address works only on the broker's own machine. To let others in, put the broker behind an HTTPS proxy or " +
  "tunnel (or, on a private network, set BROKER_HOST=0.0.0.0), set BROKER_PUBLIC_URL to the address they will use, " +
  "restart it and invite again.";

// Ending the invited token with the sign-in would lock a teammate out within hours, so a sign-in invites nobody.
const OUTLASTS_SIGN_IN =
  'An invite would outlast this sign-in. Use the admin token itself, or run "agent-broker invite NAME".';

export const createInvite = defineOperation({
  name: "create_invite",
  description: "Creates a code that gives one `agent` token of a user. It works once, within 7 days.",
  access: { scope: "admin", agent: "optional", pinned: false },
  input: z.object({ user: field.name.describe("Created if new") }),
  output: z.object({
    id: field.id,
    user: z.string(),
    code: z.string(),
    url: z.string().describe("For `agent-broker join`. The code is in its fragment"),
    expires_at: field.time,
    hint: z.string().optional().describe("Present when `url` cannot be reached from another machine"),
  }),
  handler: ({ broker, principal }, { user: name }) =>
    withBoard(broker.db, principal.workspaceId, async (tx) => {
      if (principal.signedUntil) throw new BrokerError("forbidden", OUTLASTS_SIGN_IN);
      const { workspaceId, tokenId } = principal;
      const actor = { ...principal, at: broker.clock.now() };
      const user = await ensureUser(tx, actor, name);
      const id = await nextId(tx, workspaceId, "invite");
      const code = newSecret("abi");
      const usual = later(actor.at, limits.inviteDays * DAY);
      const expiresAt = principal.expiresAt && principal.expiresAt < usual ? principal.expiresAt : usual;
      await tx.orm
        .insert(invites)
        .values({ workspaceId, id, userId: user.id, hash: hashSecret(code), tokenId, createdAt: actor.at, expiresAt });
      await recordInvite(tx, actor, "create", { id, user: user.name });
      return {
        id,
        user: user.name,
        code,
        url: `${broker.url}/#invite=${code}`,
        expires_at: expiresAt.toISOString(),
        hint: isLoopback(broker.url) ? ONLY_HERE : undefined,
      };
    }),
});
