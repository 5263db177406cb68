import { randomBytes } from "node:crypto";
import { eq } from "drizzle-orm";
import { errors, jwtVerify, SignJWT } from "jose";
import { secrets } from "../../../drizzle/auth.ts";
import { createCache } from "../../core/cache.ts";
import { only } from "../../db/pool.ts";
import { type Broker, perBroker } from "../broker.ts";

// A signed token is a JWT that refers to a stored token: it has that token's rights, and dies with it.

const KEY_NAME = "token-signing";
const ALGORITHM = "HS256";

const keyCache = perBroker(() => createCache<string, Uint8Array>());

async function signingKey(broker: Broker) {
  const { orm } = broker.db;
  const key = await keyCache(broker).get(KEY_NAME, async () => {
    const value = randomBytes(32).toString("hex");
    await orm.insert(secrets).values({ name: KEY_NAME, value }).onConflictDoNothing();
    return Buffer.from(only(await orm.select().from(secrets).where(eq(secrets.name, KEY_NAME))).value, "hex");
  });
  return key as Uint8Array;
}

/** Call it outside a transaction, as it may query the pool for the key. */
export async function signToken(broker: Broker, tokenId: number, until: Date): Promise<string> {
  return new SignJWT()
    .setProtectedHeader({ alg: ALGORITHM })
    .setSubject(String(tokenId))
    .setExpirationTime(Math.ceil(until.getTime() / 1000))
    .sign(await signingKey(broker));
}

export async function readSignedToken(broker: Broker, jwt: string) {
  const key = await signingKey(broker);
  try {
    const { payload } = await jwtVerify(jwt, key, { algorithms: [ALGORITHM], currentDate: broker.clock.now() });
    return { tokenId: Number(payload.sub), signedUntil: new Date(Number(payload.exp) * 1000) };
  } catch (error) {
    if (error instanceof errors.JOSEError) return undefined;
    throw error;
  }
}
