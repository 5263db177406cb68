import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import { windows } from "../../../drizzle/windows.ts";
import * as field from "../../core/fields.ts";
import { type Tx, withBoard } from "../../db/transaction.ts";
import { agentChanged, inSession, selectAgents } from "../agents/directory.ts";
import { admit } from "../agents/roster.ts";
import { bindSession, callerSession } from "../agents/sessions.ts";
import type { Broker } from "../broker.ts";
import { setWakes } from "../inbox/wakes.ts";
import { type Agent, defineOperation, type Principal } from "../operation.ts";
import { briefing, briefingOf } from "./briefing.ts";
import { chooseAgent } from "./choose-agent.ts";
import { findWindow, hasEnded, hookAccess, place, sessionId, type Window, windowIs } from "./directory.ts";
import { endWindow, subagentsOf } from "./end-window.ts";

const input = z.object({
  session: sessionId,
  ...place,
  pid: z.int32(),
  repo: field.repo.optional(),
  name: field.name.optional().describe("In place of the automatic name"),
  continues: z.boolean().optional().describe("The process may have had another session until now"),
  headless: z.boolean().optional().describe("Mail that is already waiting must not cost it a turn"),
  dead: field.ids.optional().describe("Those of the folder's windows, by pid, that no longer run"),
});

/** Ends the windows that the caller found dead, and gives the one that this process was under its last session. */
async function clearPlace(broker: Broker, tx: Tx, userId: number, session: string, args: z.output<typeof input>) {
  const onMachine = await tx.orm
    .select()
    .from(windows)
    .where(and(eq(windows.userId, userId), eq(windows.machine, args.machine)));
  const others = onMachine.filter((window) => !hasEnded(window) && window.session !== session);
  for (const window of others) {
    if (window.folder === args.folder && args.dead?.includes(window.pid)) await endWindow(broker, tx, window, "died");
  }
  return args.continues ? others.find((window) => window.pid === args.pid) : undefined;
}

/** Carries a window's running subagents over to its new session, and gives its agent. */
async function carryOver(tx: Tx, former: Window, session: string): Promise<Agent | undefined> {
  for (const subagent of await subagentsOf(tx, former)) {
    const moved = session + subagent.session?.slice(former.session.length);
    await tx.orm.update(agents).set({ session: moved }).where(eq(agents.id, subagent.id));
    agentChanged(tx, subagent);
  }
  await tx.orm.delete(windows).where(windowIs(former));
  return (await selectAgents(tx, inSession(former.userId, former.session)))[0];
}

async function open(broker: Broker, tx: Tx, principal: Principal, args: z.output<typeof input>) {
  const { workspaceId, userId } = principal;
  const { machine, folder, pid, repo } = args;
  const session = callerSession(args);
  const now = broker.clock.now();

  const former = await clearPlace(broker, tx, userId, session, args);
  const [own] = await selectAgents(tx, inSession(userId, session));
  if (former && own) await endWindow(broker, tx, former, "closed");
  const carried = former && !own ? await carryOver(tx, former, session) : undefined;
  const agent = own ?? carried ?? (await chooseAgent(broker, tx, principal, args));
  if (!own && agent.session) await tx.orm.delete(windows).where(windowIs({ userId, session: agent.session }));
  await bindSession(tx, agent, session, now);
  await admit(broker, tx, agent);

  const known = await findWindow(tx, userId, session);
  if (own && known?.pid === pid && !hasEnded(known)) return agent;

  const fresh = { machine, folder, pid, state: "idle", seenAt: now, rungAt: null, leaveAt: null } as const;
  await tx.orm
    .insert(windows)
    .values({ ...fresh, workspaceId, userId, session, personMentioned: former?.personMentioned })
    .onConflictDoUpdate({ target: [windows.userId, windows.session], set: fresh });
  await tx.orm
    .update(agents)
    .set({ status: "idle", lastSeen: now, repo: carried ? undefined : repo })
    .where(eq(agents.id, agent.id));
  agentChanged(tx, agent);
  if (!carried) await setWakes(tx, agent, { mentioned: 0, woken: args.headless ? await lastMessage(tx, agent) : 0 });
  return agent;
}

async function lastMessage(tx: Tx, { workspaceId }: Agent) {
  const [last] = await tx.sql<{ id: number | null }[]>`
    select max(id) as id from messages where workspace_id = ${workspaceId}`;
  return last?.id ?? 0;
}

export const openWindow = defineOperation({
  name: "open_window",
  description: "For the plugin: gives a window its agent when it starts, resumes or is cleared. Safe to repeat.",
  access: hookAccess,
  input,
  output: briefing,
  async handler({ broker, principal }, args) {
    const agent = await withBoard(broker.db, principal.workspaceId, (tx) => open(broker, tx, principal, args));
    return briefingOf(broker, agent);
  },
});
