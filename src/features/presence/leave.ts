import { and, eq, sql } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import type { Tx } from "../../db/transaction.ts";
import { agentChanged } from "../agents/directory.ts";
import { isPresent } from "../agents/roster.ts";
import type { Broker } from "../broker.ts";
import type { Agent } from "../operation.ts";
import { releaseAllFiles } from "../reservations/holdings.ts";
import { releaseAllTasks } from "../tasks/holdings.ts";

/**
 * The one way an agent leaves: its work is released, and its mail and session are kept. Gives the ids of the tasks
 * it lost. `actor` is the agent itself when leaving was its own act, of which it needs no notice.
 * Needs the board lock.
 */
export async function leave(broker: Broker, tx: Tx, agent: Agent, actor?: Agent): Promise<number[]> {
  // An `on_demand` agent stays registered for as long as its runner keeps it on call.
  const leftAt = sql`case when ${agents.standingOn} is null then ${broker.clock.now().toISOString()}::timestamptz end`;
  await tx.orm
    .update(agents)
    .set({ leftAt, status: "idle", note: null })
    .where(and(eq(agents.id, agent.id), isPresent));
  agentChanged(tx, agent);
  await releaseAllFiles(tx, agent);
  return releaseAllTasks(broker, tx, agent, actor);
}
