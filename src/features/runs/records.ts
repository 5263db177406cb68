import { and, eq, isNull, type SQL } from "drizzle-orm";
import { runs } from "../../../drizzle/runs.ts";
import { keyOf } from "../../core/names.ts";
import type { Queries } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Call } from "../operation.ts";
import { nudgeRunner } from "./runners.ts";

export type Run = typeof runs.$inferSelect;
type RunKey = Pick<Run, "workspaceId" | "id">;

export const isLive = isNull(runs.endedAt);
const thisRun = ({ workspaceId, id }: RunKey) => and(eq(runs.workspaceId, workspaceId), eq(runs.id, id));

export const selectRuns = ({ orm }: Queries, ...where: (SQL | undefined)[]) =>
  orm
    .select()
    .from(runs)
    .where(and(...where));

export const liveRuns = (queries: Queries, workspaceId: number) =>
  selectRuns(queries, eq(runs.workspaceId, workspaceId), isLive);

export const instancesOf = (live: Run[], runnerId: number, profile: string) =>
  live.filter((run) => run.runnerId === runnerId && keyOf(run.profile) === keyOf(profile));

export const runChanged = (tx: Tx, { workspaceId, id, userId, spawnerUserId }: Run) =>
  tx.hint({ kind: "run", workspace: workspaceId, id, users: [userId, spawnerUserId] });

export async function updateRun(tx: Tx, run: Run, changes: Partial<Run>): Promise<Run> {
  await tx.orm.update(runs).set(changes).where(thisRun(run));
  runChanged(tx, run);
  return { ...run, ...changes };
}

/** Has the run's runner stop it, now or when it is next in reach. */
export function askToStop(tx: Tx, run: Run): Promise<Run> {
  nudgeRunner(tx, run.workspaceId, run.runnerId);
  return updateRun(tx, run, { stopRequested: true });
}

/** Waits until a run is as `done` wants it, and gives it as last seen: nothing, if a reset has removed it. */
export const awaitRun = (
  { broker, wait }: Pick<Call, "broker" | "wait">,
  key: RunKey,
  seconds: number,
  done: (run: Run) => boolean,
) =>
  wait(seconds, {
    on: (wake) =>
      broker.bus.onWorkspace(key.workspaceId, (hint) => {
        if (!hint || hint.kind === "reset" || (hint.kind === "run" && hint.id === key.id)) wake();
      }),
    look: async () => (await selectRuns(broker.db, thisRun(key))).at(0),
    done: (run) => !run || done(run),
  });
