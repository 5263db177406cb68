import { desc, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { runs } from "../../../drizzle/runs.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import { type Tx, withBoard } from "../../db/transaction.ts";
import { agentNotFound, named, selectAgents } from "../agents/directory.ts";
import { defineOperation, type Principal } from "../operation.ts";
import { audit } from "../oversight/audit.ts";
import { loseRun } from "./end-run.ts";
import { askToStop, awaitRun, liveRuns, type Run, selectRuns } from "./records.ts";
import { connectedRunners } from "./runners.ts";

/** The ten seconds before SIGKILL, and time for the runner to tidy up and report. */
const STOP_SECONDS = 25;

/** The live run under a name, or else the last one, so that stopping twice is no error. */
async function runNamed(tx: Tx, workspaceId: number, name: string): Promise<Run> {
  const live = (await liveRuns(tx, workspaceId)).find((run) => keyOf(run.name) === keyOf(name));
  if (live) return live;
  const [agent] = await selectAgents(tx, named(workspaceId, name));
  const its = agent
    ? eq(runs.agentId, agent.id)
    : sql`${runs.agentId} is null and lower(${runs.name}) = ${keyOf(name)}`;
  const [last] = await selectRuns(tx, eq(runs.workspaceId, workspaceId), its).orderBy(desc(runs.id)).limit(1);
  // A window may have registered the name since that run.
  if (last && (agent?.leftAt || !agent?.session)) return last;
  if (!agent) throw await agentNotFound(tx, workspaceId, name);
  throw new BrokerError("not_managed", `No runner started ${agent.name}, so none can stop it. Send it a message.`);
}

function mayStop({ pinnedAgentId, scope, userId }: Principal, run: Run): boolean {
  if (pinnedAgentId !== null) return [run.spawnerId, run.agentId].includes(pinnedAgentId);
  return scope === "admin" || [run.spawnerUserId, run.userId].includes(userId);
}

export const stopAgent = defineOperation({
  name: "stop_agent",
  description: "Stop a spawned agent and every process it started. Its tasks are released.",
  tool: { destructive: true, idempotent: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({ name: field.peer }),
  output: z.object({ name: z.string(), stopped: z.literal(true) }),
  async handler(call, { name }) {
    const { broker, principal } = call;
    const { workspaceId } = principal;
    const run = await withBoard(broker.db, workspaceId, async (tx) => {
      const at = broker.clock.now();
      const run = await runNamed(tx, workspaceId, name);
      if (!mayStop(principal, run)) {
        throw new BrokerError(
          "forbidden",
          `Only its spawner's user, its runner's user or an admin may stop ${run.name}.`,
        );
      }
      if (run.endedAt && run.status !== "lost") return run;
      await audit(tx, { ...principal, at }, "run.stop", { id: run.id, agent: run.name });
      const asked = await askToStop(tx, run);
      const reachable = (await connectedRunners(tx, workspaceId, at)).some(({ id }) => id === run.runnerId);
      if (!reachable && !run.endedAt)
        await loseRun(broker, tx, asked, "Its runner was away when it was to be stopped.");
      return run;
    });

    const last = await awaitRun(call, run, STOP_SECONDS, ({ endedAt }) => endedAt !== null);
    if (run.endedAt || (last?.endedAt && last.status !== "lost")) return { name: run.name, stopped: true as const };
    const message = `Runner ${run.runner} did not answer. If ${run.name} still runs, it is stopped when the runner is back.`;
    throw new BrokerError("unavailable", message);
  },
});
