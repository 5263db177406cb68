import { and, eq, lte } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import { windows } from "../../../drizzle/windows.ts";
import { earlier } from "../../core/clock.ts";
import * as field from "../../core/fields.ts";
import type { Queries } from "../../db/pool.ts";
import { agentById, agentBySession } from "../agents/directory.ts";
import { markSeen } from "../agents/last-seen.ts";
import type { Broker } from "../broker.ts";
import type { Agent } from "../operation.ts";

export type Window = typeof windows.$inferSelect;

/** A hook is not a call by the agent: it must not bring back one that has unregistered. */
export const hookAccess = { scope: "agent", agent: "unresolved", pinned: false } as const;

export const sessionId = z.string().regex(/^[ -~]{1,200}$/, "must be 1 to 200 printable ASCII characters");
export const place = { machine: field.text(255), folder: field.text(4096) };

export const hasEnded = ({ state }: Pick<Window, "state">) => state === "closed" || state === "died";

export const windowIs = ({ userId, session }: Pick<Window, "userId" | "session">) =>
  and(eq(windows.userId, userId), eq(windows.session, session));

export async function findWindow({ orm }: Queries, userId: number, session: string): Promise<Window | undefined> {
  const [window] = await orm.select().from(windows).where(windowIs({ userId, session }));
  return window;
}

/** Where an agent's window is, if it has one. A subagent's is its parent's. */
export async function windowOf({ sql }: Queries, agentId: number) {
  const [window] = await sql<Pick<Window, "machine" | "folder">[]>`
    select w.machine, w.folder from agents a
    join windows w on w.user_id = a.user_id and w.session = split_part(a.session, '/', 1) where a.id = ${agentId}`;
  return window;
}

/**
 * The agent of a session that is running, unless it chose to leave. One that was swept for its silence, as on a laptop
 * that slept, comes back.
 */
export async function runningAgent(broker: Broker, userId: number, session: string): Promise<Agent | undefined> {
  const agent = await agentBySession(broker, userId, session);
  if (!agent?.leftAt) return agent;
  const swept = and(eq(agents.id, agent.id), lte(agents.lastSeen, earlier(agent.leftAt, broker.config.staleAfter)));
  if ((await broker.db.orm.$count(agents, swept)) === 0) return undefined;
  await markSeen(broker, agent);
  return agentById(broker, agent.id);
}
