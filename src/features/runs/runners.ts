import { and, eq, getTableColumns, gt, type SQL } from "drizzle-orm";
import { users } from "../../../drizzle/auth.ts";
import { runners } from "../../../drizzle/runs.ts";
import { keyOf } from "../../core/names.ts";
import type { Queries } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Offer } from "./protocol.ts";

export type Runner = typeof runners.$inferSelect & { owner: string };

/** How long after its last poll a runner that has not hung up still counts as connected. */
export const CONNECTED_MS = 35_000;

export const selectRunners = ({ orm }: Queries, where: SQL | undefined): Promise<Runner[]> =>
  orm
    .select({ ...getTableColumns(runners), owner: users.name })
    .from(runners)
    .innerJoin(users, eq(users.id, runners.userId))
    .where(where)
    .orderBy(runners.id);

export const connectedRunners = (queries: Queries, workspaceId: number, now: Date) =>
  selectRunners(queries, and(eq(runners.workspaceId, workspaceId), gt(runners.connectedUntil, now)));

export const mayUse = (runner: Runner, offer: Offer, userName: string) =>
  [runner.owner, ...offer.allow].some((allowed) => ["all", keyOf(userName)].includes(keyOf(allowed)));

/** The profiles that a user may see and start, each with its runner. */
export const offersTo = (userName: string, among: Runner[]) =>
  among.flatMap((runner) =>
    runner.profiles.filter((offer) => mayUse(runner, offer, userName)).map((offer) => ({ runner, offer })),
  );

/** Has the runner's open poll, on whichever instance, look for orders. */
export const nudgeRunner = (tx: Tx, workspace: number, runnerId: number) =>
  tx.hint({ kind: "runner", workspace, id: runnerId });

export const identifiedAs = ({ userId }: { userId: number }, { key, boot }: { key: string; boot: string }) =>
  and(eq(runners.userId, userId), eq(runners.key, key), eq(runners.boot, boot));
