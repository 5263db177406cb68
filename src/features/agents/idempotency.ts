import { hash } from "node:crypto";
import { and, eq, gt, lt } from "drizzle-orm";
import { idempotencyKeys } from "../../../drizzle/agents.ts";
import { DAY, earlier } from "../../core/clock.ts";
import { BrokerError } from "../../core/errors.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Chore } from "../broker.ts";

/** Keys used at or before this time are forgotten. */
export const keysExpireAt = (now: Date) => earlier(now, DAY);

/** Of parsed arguments, whose keys come in the schema's order whatever order they were sent in. */
export const fingerprintOf = (args: object) => hash("sha256", JSON.stringify(args), "base64url");

/** The answer to a repeated call. */
export function replay<Result extends object>(first: { fingerprint: string; result: Result }, fingerprint: string) {
  if (first.fingerprint === fingerprint) return { ...first.result, duplicate: true as const };
  throw new BrokerError(
    "idempotency_conflict",
    "This idempotency_key was already used with other arguments. Use a new key for a new call.",
  );
}

interface Attempt {
  agentId: number;
  operation: string;
  args: { idempotency_key?: string | undefined };
  at: Date;
}

/** Does `work` unless the same call already did, in which case it gives that call's result. Needs the board lock. */
export async function once<Result extends Record<string, unknown>>(
  tx: Tx,
  { agentId, operation, args, at }: Attempt,
  work: () => Promise<Result>,
): Promise<Result & { duplicate?: true }> {
  const key = args.idempotency_key;
  if (key === undefined) return work();
  const table = idempotencyKeys;
  const fingerprint = fingerprintOf(args);
  const [first] = await tx.orm
    .select()
    .from(table)
    .where(
      and(
        eq(table.agentId, agentId),
        eq(table.operation, operation),
        eq(table.key, key),
        gt(table.at, keysExpireAt(at)),
      ),
    );
  if (first) return replay({ ...first, result: first.result as Result }, fingerprint);

  const result = await work();
  await tx.orm
    .insert(table)
    .values({ agentId, operation, key, fingerprint, result, at })
    .onConflictDoUpdate({ target: [table.agentId, table.operation, table.key], set: { fingerprint, result, at } });
  return result;
}

export const forgetIdempotencyKeys: Chore = {
  name: "forget idempotency keys",
  everyMs: 60_000,
  async run({ db, clock }) {
    await db.orm.delete(idempotencyKeys).where(lt(idempotencyKeys.at, keysExpireAt(clock.now())));
  },
};
