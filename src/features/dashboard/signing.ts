import { z } from "zod";
import { DAY, SECOND } from "../../core/clock.ts";
import * as field from "../../core/fields.ts";
import { validUntil } from "../auth/authenticate.ts";
import { signToken } from "../auth/signed-tokens.ts";
import type { Broker } from "../broker.ts";
import type { Principal } from "../operation.ts";

const SIGN_IN_MS = DAY / 2;

/** A sign-in never outlives what it was made from. A JWT counts whole seconds, and rounding up would stretch it. */
export function signInEnd(principal: Principal, now: Date): Date {
  const end = Math.min(now.getTime() + SIGN_IN_MS, validUntil(principal));
  return new Date(end - (end % SECOND));
}

export const signedIn = z.object({
  token: z.string().describe("A JWT with the rights of the token it stands for, which dies with that token"),
  expires_at: field.time,
});

export const signInUntil = async (broker: Broker, tokenId: number, until: Date) => ({
  token: await signToken(broker, tokenId, until),
  expires_at: until.toISOString(),
});
