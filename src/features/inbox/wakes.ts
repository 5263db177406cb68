import { and, eq, gt, inArray, type SQL, sql } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import { wakes } from "../../../drizzle/windows.ts";
import { only, type Queries } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Broker } from "../broker.ts";
import type { Agent } from "../operation.ts";
import { raiseAlert } from "../oversight/alerts.ts";
import { pausedPart } from "../oversight/paused.ts";

// The brake on agents that keep one another awake. Everything here needs the board lock.

/** Starts the count of wakes again for the agents that match, since what they do has proved to be wanted. */
export async function resetWakes(tx: Tx, workspaceId: number, which?: SQL) {
  const matching = tx.orm
    .select({ id: agents.id })
    .from(agents)
    .where(and(eq(agents.workspaceId, workspaceId), which));
  const reset = await tx.orm
    .update(wakes)
    .set({ inARow: 0, alerted: false })
    .where(and(inArray(wakes.agentId, matching), gt(wakes.inARow, 0)))
    .returning({ id: wakes.agentId });
  for (const { id } of reset) tx.hint({ kind: "window", workspace: workspaceId, id });
}

/** The newest message that a person wrote to the agent. Looking it up here keeps the rule out of every send. */
async function latestFromPerson({ sql }: Queries, agent: Agent) {
  const rows = await sql<{ id: number }[]>`
    select greatest(0, (
      select max(latest.id) from users u
      join agents person on person.workspace_id = u.workspace_id and person.key = 'user:' || u.key,
      lateral (select max(id) as id from messages where recipient_id = ${agent.id} and sender_id = person.id) latest
      where u.workspace_id = ${agent.workspaceId}
    ), (
      select max(m.id) from inbox i join messages m on m.workspace_id = i.workspace_id and m.id = i.message_id
      where i.agent_id = ${agent.id} and i.state in ('waiting', 'seen') and not i.direct and m.sender like 'user:%'
    )) as id`;
  return only(rows).id;
}

/** Whether the agent is neither paused nor at the wake limit. The first refusal at the limit raises an alert. */
export async function mayWake(broker: Broker, tx: Tx, agent: Agent): Promise<boolean> {
  const its = eq(wakes.agentId, agent.id);
  const [paused, fromPerson, [stored]] = await Promise.all([
    pausedPart(tx, agent.id),
    latestFromPerson(tx, agent),
    tx.orm.select().from(wakes).where(its),
  ]);
  if (paused) return false;
  if (fromPerson > (stored?.resetBy ?? 0)) {
    await setWakes(tx, agent, { inARow: 0, alerted: false, resetBy: fromPerson });
    return true;
  }
  if (!stored || stored.inARow < broker.config.wakeLimit) return true;
  if (!stored.alerted) {
    await setWakes(tx, agent, { alerted: true });
    await raiseAlert(tx, {
      workspaceId: agent.workspaceId,
      at: broker.clock.now(),
      kind: "wake_limit",
      text: `${agent.name} was woken ${stored.inARow} times in a row and now sleeps. Its mail is kept. A prompt, a message from a person or resume wakes it.`,
      userId: agent.userId,
      agent: agent.name,
    });
  }
  return false;
}

export async function setWakes({ orm }: Queries, agent: Agent, set: Partial<typeof wakes.$inferInsert>) {
  await orm
    .insert(wakes)
    .values({ ...set, agentId: agent.id })
    .onConflictDoUpdate({ target: wakes.agentId, set });
}

export async function countWake(tx: Tx, agent: Agent) {
  await tx.orm
    .insert(wakes)
    .values({ agentId: agent.id, inARow: 1 })
    .onConflictDoUpdate({ target: wakes.agentId, set: { inARow: sql`${wakes.inARow} + 1` } });
}

/** Counts one wake, if the agent may have it. */
export async function spendWake(broker: Broker, tx: Tx, agent: Agent): Promise<boolean> {
  const allowed = await mayWake(broker, tx, agent);
  if (allowed) await countWake(tx, agent);
  return allowed;
}
