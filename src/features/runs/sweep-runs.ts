import { and, eq, lte } from "drizzle-orm";
import { runners, runs } from "../../../drizzle/runs.ts";
import { earlier, SECOND } from "../../core/clock.ts";
import { withBoard } from "../../db/transaction.ts";
import { staleBefore } from "../agents/roster.ts";
import type { Chore } from "../broker.ts";
import { refuseRun } from "./end-run.ts";
import { isLive, selectRuns } from "./records.ts";
import { removeRunners } from "./remove-runner.ts";

/** How long a runner has to start a run, which may include checking out a worktree. */
export const START_SECONDS = 40;

export const sweepSilentRunners: Chore = {
  name: "sweep silent runners",
  everyMs: 1000,
  async run(broker) {
    const limit = staleBefore(broker);
    if (!limit) return;
    const silent = lte(runners.lastSeen, limit);
    const { id, workspaceId } = runners;
    for (const runner of await broker.db.orm.select({ id, workspaceId }).from(runners).where(silent)) {
      await withBoard(broker.db, runner.workspaceId, (tx) =>
        removeRunners(broker, tx, and(eq(id, runner.id), silent), "Its runner went silent."),
      );
    }
  },
};

export const sweepUnstartedRuns: Chore = {
  name: "sweep unstarted runs",
  everyMs: 2000,
  async run(broker) {
    const limit = earlier(broker.clock.now(), START_SECONDS * SECOND);
    if (broker.steadySince > limit) return;
    const overdue = and(isLive, eq(runs.status, "starting"), lte(runs.startedAt, limit));
    for (const { workspaceId, ticket, runner } of await selectRuns(broker.db, overdue)) {
      const message = `Runner ${runner} did not start it within ${START_SECONDS} seconds. Check that machine, and retry.`;
      await withBoard(broker.db, workspaceId, async (tx) => {
        const [run] = await selectRuns(tx, eq(runs.ticket, ticket), overdue);
        if (run) await refuseRun(broker, tx, run, { code: "spawn_failed", message });
      });
    }
  },
};
