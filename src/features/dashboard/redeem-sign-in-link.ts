import { and, eq, gt } from "drizzle-orm";
import { z } from "zod";
import { signInLinks } from "../../../drizzle/dashboard.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { loadPrincipal } from "../auth/authenticate.ts";
import { hashSecret } from "../auth/tokens.ts";
import { defineOperation } from "../operation.ts";
import { signedIn, signInUntil } from "./signing.ts";

export const redeemSignInLink = defineOperation({
  name: "redeem_sign_in_link",
  description: "Uses up the code of a sign-in link, and gives what `sign_in` would have given its maker.",
  access: { scope: "public", agent: "unresolved", pinned: true },
  input: z.object({ code: field.text(200) }),
  output: signedIn,
  async handler({ broker }, { code }) {
    const [link] = await broker.db.orm
      .delete(signInLinks)
      .where(and(eq(signInLinks.hash, hashSecret(code)), gt(signInLinks.expiresAt, broker.clock.now())))
      .returning();
    if (!link || !(await loadPrincipal(broker.db, link.tokenId))) {
      throw new BrokerError("unauthorized", 'This link has been used or has expired. Run "agent-broker open" again.');
    }
    return signInUntil(broker, link.tokenId, link.signedUntil);
  },
});
