import { and, eq, lt } from "drizzle-orm";
import { wakes, windows } from "../../../drizzle/windows.ts";
import { personName } from "../../core/names.ts";
import { type Tx, withBoard } from "../../db/transaction.ts";
import { agentByName } from "../agents/directory.ts";
import type { Broker } from "../broker.ts";
import { countWake, mayWake, setWakes } from "../inbox/wakes.ts";
import type { Agent, Principal } from "../operation.ts";
import { type Window, windowIs } from "./directory.ts";
import { newMail } from "./new-mail.ts";

// Each of these gives mail to one caller only, though the hooks of parallel tool calls ask at once.

/** Counts the turn that mail up to `latest` has started, unless it has been counted. Needs the board lock. */
export async function recordWake(tx: Tx, agent: Agent, latest: number): Promise<boolean> {
  const [stored] = await tx.orm.select().from(wakes).where(eq(wakes.agentId, agent.id));
  if (stored && stored.woken >= latest) return false;
  await setWakes(tx, agent, { woken: latest, mentioned: Math.max(latest, stored?.mentioned ?? 0) });
  await countWake(tx, agent);
  return true;
}

/** Within a turn a mention is free, so any new mail gets one. */
export async function mailToMention(broker: Broker, agent: Agent) {
  const mail = await newMail(broker, agent);
  if (!mail?.unmentioned) return undefined;
  const moved = await broker.db.sql`
    insert into wakes (agent_id, mentioned) values (${agent.id}, ${mail.summary.latest})
    on conflict (agent_id) do update set mentioned = excluded.mentioned where wakes.mentioned < excluded.mentioned`;
  return moved.count > 0 ? mail.summary : undefined;
}

/** Keeping an agent from stopping costs a turn, so it counts as a wake. */
export async function mailToStayFor(broker: Broker, agent: Agent) {
  const mail = await newMail(broker, agent);
  if (!mail?.waking) return undefined;
  return withBoard(broker.db, agent.workspaceId, async (tx) => {
    const stays = (await mayWake(broker, tx, agent)) && (await recordWake(tx, agent, mail.summary.latest));
    return stays ? mail.summary : undefined;
  });
}

export async function personMailToMention(broker: Broker, principal: Principal, window: Window) {
  const person = await agentByName(broker, principal.workspaceId, personName(principal.userName));
  const summary = person && (await newMail(broker, person))?.summary;
  if (!summary || summary.latest <= window.personMentioned) return undefined;
  const moved = await broker.db.orm
    .update(windows)
    .set({ personMentioned: summary.latest })
    .where(and(windowIs(window), lt(windows.personMentioned, summary.latest)))
    .returning();
  return moved.length > 0 ? summary : undefined;
}
