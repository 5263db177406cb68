import { and, eq, isNotNull } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import { windows } from "../../../drizzle/windows.ts";
import { firstFreeName } from "../../core/names.ts";
import type { Tx } from "../../db/transaction.ts";
import { isManaged, onlineSince } from "../agents/roster.ts";
import { isHandleSession } from "../agents/sessions.ts";
import type { Broker } from "../broker.ts";
import type { Principal } from "../operation.ts";
import { enrol } from "../presence/enrol.ts";
import { bound } from "../presence/window.ts";
import { hasEnded } from "./directory.ts";
import { automaticName } from "./naming.ts";

interface Wish {
  machine: string;
  folder: string;
  name?: string | undefined;
}

/** The agent for a new window: the one it asks for, or that of a window that died here, or one named after the place. */
export async function chooseAgent(broker: Broker, tx: Tx, principal: Principal, wish: Wish) {
  const { workspaceId, userId, userName } = principal;
  const { key, name, session, lastSeen, leftAt } = agents;
  const everyone = await tx.orm
    .select({ key, name, session, lastSeen, leftAt, userId: agents.userId, window: windows, isManaged })
    .from(agents)
    .leftJoin(windows, bound)
    .where(and(eq(agents.workspaceId, workspaceId), isNotNull(key)));

  const own = everyone.filter((agent) => agent.userId === userId && !agent.isManaged);
  const here = own.filter(({ window }) => window?.machine === wish.machine && window.folder === wish.folder);
  const free = own.filter((agent) => {
    const ended = agent.window && hasEnded(agent.window);
    if (here.includes(agent)) return ended;
    if (agent.leftAt) return true;
    // An agent that may still be at work elsewhere is taken only by name, and then as `register` would allow.
    const inUse = agent.session && !isHandleSession(agent.session) && !ended && agent.lastSeen > onlineSince(broker);
    return wish.name !== undefined && !inUse;
  });
  const taken = new Set(everyone.map((agent) => agent.key));
  for (const agent of free) taken.delete(agent.key);

  const orphan = here
    .filter(({ window }) => window?.state === "died")
    .sort((a, b) => b.lastSeen.getTime() - a.lastSeen.getTime())[0];
  const base = wish.name ?? orphan?.name;
  const chosen = firstFreeName(base ?? automaticName(userName, wish.folder), (key) => taken.has(key));
  const { agent } = await enrol(tx, { workspaceId, userId, name: chosen, at: broker.clock.now() });
  if (wish.name !== undefined || !orphan) {
    await tx.orm
      .update(agents)
      .set({ automatic: wish.name === undefined })
      .where(eq(agents.id, agent.id));
  }
  return agent;
}
