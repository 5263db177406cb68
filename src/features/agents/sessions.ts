import { randomBytes } from "node:crypto";
import { and, eq, lt, ne } from "drizzle-orm";
import { agents, displacedSessions } from "../../../drizzle/agents.ts";
import { DAY, earlier } from "../../core/clock.ts";
import { keyOf } from "../../core/names.ts";
import { type Tx, withBoard } from "../../db/transaction.ts";
import type { Broker, Chore } from "../broker.ts";
import type { Agent, Principal } from "../operation.ts";
import { agentChanged, inSession } from "./directory.ts";

// A handle, such as alice~3f9c1a, stands in for a session that the server cannot tell from others.
const HANDLE = "handle:";

export const isHandle = (as: string) => as.includes("~");
export const handleName = (as: string) => as.replace(/~.*/s, "");
export const handleSession = (handle: string) => HANDLE + keyOf(handle);
export const isHandleSession = (session: string) => session.startsWith(HANDLE);
export const newHandle = (name: string) => `${name}~${randomBytes(3).toString("hex")}`;

/** The session of a Claude Code window, or of one of its subagents. */
export const callerSession = ({ session, sub }: { session: string; sub?: string | null | undefined }) =>
  `caller:${session}${sub ? `/${sub}` : ""}`;

/** Ends a session's binding, if it has one, and gives the agent it had. */
export async function unbindSession(tx: Tx, userId: number, session: string, except?: Pick<Agent, "id">) {
  await tx.orm
    .delete(displacedSessions)
    .where(and(eq(displacedSessions.userId, userId), eq(displacedSessions.session, session)));
  const [former] = await tx.orm
    .update(agents)
    .set({ session: null })
    .where(and(inSession(userId, session), except && ne(agents.id, except.id)))
    .returning({ id: agents.id, workspaceId: agents.workspaceId, name: agents.name });
  if (former) agentChanged(tx, former);
  return former;
}

/** Makes `session` the agent's only one, and gives the agent that the session had before. Needs the board lock. */
export async function bindSession(tx: Tx, agent: Agent, session: string, at: Date) {
  if (agent.session === session) return undefined;
  const former = await unbindSession(tx, agent.userId, session, agent);
  if (agent.session !== null) {
    await tx.orm
      .insert(displacedSessions)
      .values({ userId: agent.userId, session: agent.session, agent: agent.name, at })
      .onConflictDoNothing();
  }
  await tx.orm.update(agents).set({ session }).where(eq(agents.id, agent.id));
  agentChanged(tx, agent);
  return former;
}

/** Ends one of the caller's sessions. Its agent stays registered. */
export async function endSession(broker: Broker, principal: Principal, session: string): Promise<void> {
  if (principal.scope === "read" || principal.pinnedAgentId !== null) return;
  await withBoard(broker.db, principal.workspaceId, (tx) => unbindSession(tx, principal.userId, session));
}

export const forgetDisplacedSessions: Chore = {
  name: "forget displaced sessions",
  everyMs: 60_000,
  async run({ db, clock }) {
    await db.orm.delete(displacedSessions).where(lt(displacedSessions.at, earlier(clock.now(), 7 * DAY)));
  },
};
