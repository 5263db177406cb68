import { lte } from "drizzle-orm";
import { z } from "zod";
import { signInLinks } from "../../../drizzle/dashboard.ts";
import { SECOND } from "../../core/clock.ts";
import * as field from "../../core/fields.ts";
import { hashSecret, newSecret } from "../auth/tokens.ts";
import { defineOperation } from "../operation.ts";
import { signInEnd } from "./signing.ts";

const LINK_MS = 300 * SECOND;

export const createSignInLink = defineOperation({
  name: "create_sign_in_link",
  description: "Gives a link that signs one browser in to the dashboard as the caller, once, within five minutes.",
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({}),
  output: z.object({ url: z.string().describe("Its code is in the fragment"), expires_at: field.time }),
  async handler({ broker, principal }) {
    const { orm } = broker.db;
    const { workspaceId, tokenId } = principal;
    const now = broker.clock.now();
    const signedUntil = signInEnd(principal, now);
    const expiresAt = new Date(Math.min(now.getTime() + LINK_MS, signedUntil.getTime()));
    const code = newSecret("abs");
    await orm.delete(signInLinks).where(lte(signInLinks.expiresAt, now));
    await orm.insert(signInLinks).values({ hash: hashSecret(code), workspaceId, tokenId, expiresAt, signedUntil });
    return { url: `${broker.url}/#sign-in=${code}`, expires_at: expiresAt.toISOString() };
  },
});
