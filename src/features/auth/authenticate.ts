import { and, eq, isNull, sql } from "drizzle-orm";
import { tokens, users, workspaces } from "../../../drizzle/auth.ts";
import { createCache } from "../../core/cache.ts";
import { BrokerError } from "../../core/errors.ts";
import type { Queries } from "../../db/pool.ts";
import { type Broker, perBroker } from "../broker.ts";
import type { Principal } from "../operation.ts";
import { readSignedToken } from "./signed-tokens.ts";
import { hashSecret } from "./tokens.ts";

/** Which stored token a bearer string means. */
type Reference = Pick<Principal, "tokenId" | "signedUntil">;

const caches = perBroker(({ bus }) => {
  const references = createCache<string, Reference>();
  const principals = createCache<number, Principal>();
  bus.addCache((hint) => {
    if (hint?.kind === "token" && hint.id) principals.delete(hint.id);
    if (hint && hint.kind !== "reset") return;
    references.clear();
    principals.clear();
  });
  return { references, principals };
});

export const unauthorized = () =>
  new BrokerError(
    "unauthorized",
    "The token is missing, unknown, expired or revoked. Send a valid one as 'Authorization: Bearer <token>'.",
  );

async function loadReference(broker: Broker, bearer: string): Promise<Reference | undefined> {
  const [stored] = await broker.db.orm
    .select({ tokenId: tokens.id })
    .from(tokens)
    .where(eq(tokens.hash, hashSecret(bearer)));
  return stored ?? (bearer.includes(".") ? readSignedToken(broker, bearer) : undefined);
}

/** Reads past the cache: under the board lock, it proves that the token is not being revoked. */
export async function loadPrincipal({ orm }: Queries, tokenId: number): Promise<Principal | undefined> {
  const [principal] = await orm
    .select({
      tokenId: tokens.id,
      workspaceId: tokens.workspaceId,
      workspaceName: workspaces.name,
      userId: tokens.userId,
      userName: users.name,
      scope: tokens.scope,
      pinnedAgentId: tokens.agentId,
      isRun: sql<boolean>`${tokens.kind} = 'run'`,
      expiresAt: tokens.expiresAt,
    })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.userId))
    .innerJoin(workspaces, eq(workspaces.id, tokens.workspaceId))
    .where(and(eq(tokens.id, tokenId), isNull(tokens.revokedAt)));
  return principal;
}

/** When a principal's access ends by itself, in milliseconds since the epoch. */
export const validUntil = ({ expiresAt, signedUntil }: Principal) =>
  Math.min(expiresAt?.getTime() ?? Number.POSITIVE_INFINITY, signedUntil?.getTime() ?? Number.POSITIVE_INFINITY);

/** The principal as it stands now. Throws once its token has expired or been revoked. */
export async function currentPrincipal(broker: Broker, { tokenId, signedUntil }: Reference): Promise<Principal> {
  const stored = await caches(broker).principals.get(tokenId, () => loadPrincipal(broker.db, tokenId));
  const principal = stored && signedUntil ? { ...stored, signedUntil } : stored;
  if (!principal || validUntil(principal) <= broker.clock.now().getTime()) throw unauthorized();
  return principal;
}

export async function authenticate(broker: Broker, authorization: string | undefined): Promise<Principal> {
  const bearer = authorization?.match(/^Bearer +(\S+)$/i)?.[1];
  const reference = bearer && (await caches(broker).references.get(bearer, () => loadReference(broker, bearer)));
  if (!reference) throw unauthorized();
  return currentPrincipal(broker, reference);
}
