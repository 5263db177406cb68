import { and, eq, inArray } from "drizzle-orm";
import { z } from "zod";
import { users } from "../../../drizzle/auth.ts";
import { runners, runs } from "../../../drizzle/runs.ts";
import { stopAll } from "../../core/bus.ts";
import { later, SECOND } from "../../core/clock.ts";
import { BrokerError } from "../../core/errors.ts";
import { only } from "../../db/pool.ts";
import { signToken } from "../auth/signed-tokens.ts";
import type { Broker } from "../broker.ts";
import { defineOperation } from "../operation.ts";
import { watchDemand } from "./on-demand.ts";
import { runnerAccess, runnerIdentity, type StartOrder, startOrder } from "./protocol.ts";
import { isLive, type Run, selectRuns } from "./records.ts";
import { CONNECTED_MS, identifiedAs } from "./runners.ts";

const POLL_SECONDS = 20;

const tickets = z.array(z.uuid()).max(10_000);

/** Two runners with one key, as after copying a disk, would otherwise take it from each other without end. */
async function unknownRunner({ db }: Broker, userId: number, key: string) {
  const replaced = await db.orm.$count(runners, and(eq(runners.userId, userId), eq(runners.key, key)));
  return replaced
    ? new BrokerError("name_in_use", "Another runner with the same state folder took its place. Give each its own.")
    : new BrokerError("not_found", "This runner is not known. Call connect_runner.");
}

async function orderFor(broker: Broker, run: Run): Promise<StartOrder> {
  const { ticket, profile, name, task } = run;
  const spawner = only(await broker.db.orm.select().from(users).where(eq(users.id, run.spawnerUserId)));
  return {
    ...{ run_id: run.id, ticket, profile, name, task, user: spawner.name, spawned_by: run.spawnedBy },
    cwd: run.cwd ?? undefined,
    window_folder: run.windowFolder ?? undefined,
    token: run.tokenId ? await signToken(broker, run.tokenId, run.deadline) : undefined,
  };
}

/** Of the runs that a runner has going, those that should not be. A lost one may go on, and report late. */
async function unwanted(broker: Broker, running: string[]): Promise<string[]> {
  if (running.length === 0) return [];
  const found = await selectRuns(broker.db, inArray(runs.ticket, running));
  const wanted = new Set(found.filter((run) => !run.stopRequested && !run.refusal).map((run) => run.ticket));
  return running.filter((ticket) => !wanted.has(ticket));
}

// Orders are not queued. They are the difference between the stored runs and what the runner says it has, so an answer
// that is lost on the way is simply given again.
export const pollRunner = defineOperation({
  name: "poll_runner",
  description: "For a runner: waits until it has a run to start or to stop.",
  access: runnerAccess,
  input: runnerIdentity.extend({
    taken: tickets.describe("Runs whose orders it already has"),
    running: tickets.describe("Those of them that it is not yet stopping"),
  }),
  output: z.object({ start: z.array(startOrder), stop: z.array(z.string()) }),
  async handler({ broker, principal, wait }, { taken, running, ...identity }) {
    const { db, bus, clock, config } = broker;
    const { workspaceId: workspace } = principal;
    const lastSeen = clock.now();
    const connectedUntil = later(lastSeen, CONNECTED_MS);
    const [runner] = await db.orm
      .update(runners)
      .set({ lastSeen, connectedUntil })
      .where(identifiedAs(principal, identity))
      .returning({ id: runners.id });
    if (!runner) throw await unknownRunner(broker, principal.userId, identity.key);

    const demand = watchDemand(broker, workspace, runner.id);
    const here = and(eq(runs.workspaceId, workspace), eq(runs.runnerId, runner.id), isLive);
    try {
      return await wait(Math.min(POLL_SECONDS, config.staleAfter / SECOND / 3), {
        on: (wake) =>
          stopAll(
            bus.on({ kind: "runner", workspace, id: runner.id }, wake),
            bus.on({ kind: "reset", workspace }, wake),
            ...demand.on(wake),
          ),
        async look() {
          const [known, starting, stop] = await Promise.all([
            db.orm.$count(runners, identifiedAs(principal, identity)),
            selectRuns(db, here, eq(runs.status, "starting")).orderBy(runs.id),
            unwanted(broker, running),
          ]);
          if (!known) throw await unknownRunner(broker, principal.userId, identity.key);
          const fresh = starting.filter(({ ticket }) => !taken.includes(ticket));
          // A run begun here nudges this poll, which then finds it above.
          if (fresh.length + stop.length === 0) await demand.meet();
          return { start: await Promise.all(fresh.map((run) => orderFor(broker, run))), stop };
        },
        done: ({ start, stop }) => start.length + stop.length > 0,
      });
    } catch (error) {
      // It hung up or lost its token, so its profiles are on offer no longer, unless a newer poll has come since.
      const unchanged = and(eq(runners.id, runner.id), eq(runners.connectedUntil, connectedUntil));
      if (error instanceof BrokerError) await db.orm.update(runners).set({ connectedUntil: lastSeen }).where(unchanged);
      throw error;
    }
  },
});
