import { eq } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import type { Tx } from "../../db/transaction.ts";
import { selectAgents } from "../agents/directory.ts";
import { revokeTokens } from "../auth/tokens.ts";
import type { Broker } from "../broker.ts";
import { sendNotice } from "../inbox/notices.ts";
import { raiseAlert } from "../oversight/alerts.ts";
import { audit } from "../oversight/audit.ts";
import { leave } from "../presence/leave.ts";
import { headline, noticeOf } from "./notice.ts";
import type { Outcome, Refusal } from "./protocol.ts";
import { liveRuns, type Run, updateRun } from "./records.ts";
import { nudgeRunner } from "./runners.ts";

// The three ways a run ends. Each needs the board lock, and a run read under it.

/** Stores the ending. The first time, the run's token dies and its agent leaves, which releases its work. */
async function close(broker: Broker, tx: Tx, run: Run, ending: Partial<Run>): Promise<Run> {
  const { workspaceId, agentId, tokenId } = run;
  const actor = { workspaceId, userName: "broker", at: broker.clock.now() };
  const ended = await updateRun(tx, run, { ...ending, endedAt: actor.at });
  if (!run.endedAt && agentId && tokenId) {
    await revokeTokens(tx, actor, [tokenId]);
    for (const agent of await selectAgents(tx, eq(agents.id, agentId))) await leave(broker, tx, agent);
  }
  const details = { id: run.id, agent: run.name, status: ended.status, cost_usd: ended.outcome?.cost_usd };
  await audit(tx, actor, "run.end", details);
  nudgeRunner(tx, workspaceId, run.runnerId);
  return ended;
}

async function announce(broker: Broker, tx: Tx, run: Run, reason?: string) {
  const { workspaceId, userId, status } = run;
  const content = noticeOf(run, broker.config.maxMessageLength, reason);
  sendNotice(broker, tx, { workspaceId, to: run.spawnerId, type: "run", content });
  if (status === "completed" || status === "stopped") return;
  const at = broker.clock.now();
  await raiseAlert(tx, { workspaceId, at, kind: `run_${status}`, text: headline(run), userId, agent: run.name });
}

/** Its process ended. A run that was given up as lost still gets its result. */
export async function finishRun(broker: Broker, tx: Tx, run: Run, outcome: Outcome) {
  const ending = { status: outcome.status, outcome, late: run.status === "lost" };
  await announce(broker, tx, await close(broker, tx, run, ending));
}

export async function loseRun(broker: Broker, tx: Tx, run: Run, reason: string) {
  await announce(broker, tx, await close(broker, tx, run, { status: "lost" }), reason);
}

/** It never started. The caller of `spawn_agent` learns that from its error, and may use its key again. */
export async function refuseRun(broker: Broker, tx: Tx, run: Run, refusal: Refusal) {
  const ended = await close(broker, tx, run, { status: "failed", refusal });
  if (run.onDemand) await announce(broker, tx, ended);
  await tx.sql`
    delete from idempotency_keys
    where agent_id = ${run.spawnerId} and operation = 'spawn_agent' and result->>'run_id' = ${String(run.id)}`;
}

/** Gives up every live run of a runner that has restarted or gone. */
export async function loseRunsOn(broker: Broker, tx: Tx, runner: { id: number; workspaceId: number }, reason: string) {
  for (const run of await liveRuns(tx, runner.workspaceId)) {
    if (run.runnerId === runner.id) await loseRun(broker, tx, run, reason);
  }
}
