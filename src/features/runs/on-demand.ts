import { eq } from "drizzle-orm";
import { runners } from "../../../drizzle/runs.ts";
import { keyOf } from "../../core/names.ts";
import type { Queries } from "../../db/pool.ts";
import { withBoard } from "../../db/transaction.ts";
import type { Broker } from "../broker.ts";
import { isUnread } from "../inbox/unread.ts";
import { spendWake } from "../inbox/wakes.ts";
import type { Agent } from "../operation.ts";
import { beginRun, type NewRun } from "./begin-run.ts";
import type { Offer } from "./protocol.ts";
import { instancesOf, liveRuns } from "./records.ts";
import { mayUse, type Runner, selectRunners } from "./runners.ts";
import { standingAgents } from "./standing.ts";

// It names no message and quotes none: what peers wrote reaches the agent only as a tool's result.
const TASK =
  "Mail or a task is waiting for you. Call poll_messages and deal with each message: reply to it or acknowledge it. " +
  "Then call claim_task, and finish any task that is assigned to you. End when nothing is left.";

/** The first agent or person whose unread request may start a standing agent. */
async function requester(broker: Broker, { sql }: Queries, runner: Runner, offer: Offer, agent: Agent) {
  // What was waiting when a run was stopped or could not start has had its answer, and starts nothing again.
  // A spawned agent belongs to its runner's user but works for its spawner's, so both must be allowed.
  const requests = await sql<(NewRun["spawner"] & { worksFor: string | null })[]>`
    select a.id, a.user_id as "userId", a.name, u.name as owner, (
      select spawner.name from runs r join users spawner on spawner.id = r.spawner_user_id
      where r.agent_id = a.id and r.started_at <= m.sent_at order by r.id desc limit 1
    ) as "worksFor"
    from inbox i
    join messages m on m.workspace_id = i.workspace_id and m.id = i.message_id
    join agents a on a.id = m.sender_id
    join users u on u.id = a.user_id
    where i.agent_id = ${agent.id} and i.direct and ${isUnread(sql, broker.clock.now())}
      and a.id <> ${agent.id} and u.removed_at is null
      and m.sent_at > (
        select coalesce(max(ended_at), '-infinity') from runs
        where agent_id = ${agent.id} and (stop_requested or refusal is not null)
      )
    order by m.id`;
  return requests.find(
    ({ owner, worksFor }) => mayUse(runner, offer, owner) && mayUse(runner, offer, worksFor ?? owner),
  );
}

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
  const spawner = await requester(broker, queries, runner, offer, agent);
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
