import { eq } from "drizzle-orm";
import { runners } from "../../../drizzle/runs.ts";
import { keyOf } from "../../core/names.ts";
import type { Queries } from "../../db/pool.ts";
import { withBoard } from "../../db/transaction.ts";
import type { Broker } from "../broker.ts";
import { spendWake } from "../inbox/wakes.ts";
import type { Agent } from "../operation.ts";
import { beginRun, type NewRun } from "./begin-run.ts";
import { instancesOf, liveRuns } from "./records.ts";
import { requestsTo } from "./requests.ts";
import { mayUse, selectRunners } from "./runners.ts";
import { standingAgents } from "./standing.ts";

// It names no message and quotes none: what peers wrote reaches the agent only as a tool's result.
const TASK =
  "Mail or a task is waiting for you. Call poll_messages and deal with each message: reply to it or acknowledge it. " +
  'Then call list_tasks with assignee "me", and claim and finish each pending one by its id. End when nothing is left.';

/** The run that a standing agent needs now, if any. */
async function runNeeded(
  broker: Broker,
  queries: Queries,
  runnerId: number,
  agent: Agent,
): Promise<NewRun | undefined> {
  const [runner] = await selectRunners(queries, eq(runners.id, runnerId));
  const offer = runner?.profiles.find(({ name, on_demand }) => on_demand && keyOf(name) === agent.key);
  if (!runner || !offer || offer.exhausted) return undefined;
  const instances = instancesOf(await liveRuns(queries, runner.workspaceId), runnerId, offer.name);
  if (instances.length >= offer.max_instances || instances.some(({ agentId }) => agentId === agent.id))
    return undefined;
  const requests = await requestsTo(broker, queries, agent);
  const spawner = requests.find(({ users }) => users.every((user) => mayUse(runner, offer, user)));
  return spawner && { runner, offer, spawner, name: agent.name, task: TASK, onDemand: true };
}

/** Lets a runner's open poll start its standing agents, so that nothing is started for a runner that is away. */
export function watchDemand(broker: Broker, workspace: number, runnerId: number) {
  const { bus, db } = broker;
  let standing: Agent[] | undefined;
  const concerns = (ids?: number[] | null) => !standing || standing.some(({ id }) => !ids || ids.includes(id));

  return {
    on: (wake: () => void) => [
      bus.on({ kind: "message", workspace }, (hint) => concerns(hint?.agents) && wake()),
      bus.on({ kind: "window", workspace }, (hint) => concerns(hint?.id ? [hint.id] : null) && wake()),
      bus.on({ kind: "pause", workspace }, wake),
    ],

    async meet() {
      standing = await standingAgents(db, runnerId);
      for (const agent of standing) {
        // The first look takes no lock, and is nearly always the last.
        if (!(await runNeeded(broker, db, runnerId, agent))) continue;
        await withBoard(db, workspace, async (tx) => {
          const run = await runNeeded(broker, tx, runnerId, agent);
          if (run && (await spendWake(broker, tx, agent))) await beginRun(broker, tx, run);
        });
      }
    },
  };
}
