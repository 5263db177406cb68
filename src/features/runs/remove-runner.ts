import { eq, type SQL } from "drizzle-orm";
import { runners } from "../../../drizzle/runs.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Broker } from "../broker.ts";
import { loseRunsOn } from "./end-run.ts";
import { nudgeRunner, selectRunners } from "./runners.ts";
import { placeStandingAgents } from "./standing.ts";

/** Forgets the runners that match: their live runs are lost, and their standing agents leave. Needs the board lock. */
export async function removeRunners(broker: Broker, tx: Tx, where: SQL | undefined, reason: string) {
  for (const runner of await selectRunners(tx, where)) {
    await placeStandingAgents(broker, tx, runner, []);
    await loseRunsOn(broker, tx, runner, reason);
    await tx.orm.delete(runners).where(eq(runners.id, runner.id));
    nudgeRunner(tx, runner.workspaceId, runner.id);
  }
}
