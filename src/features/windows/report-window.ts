import { and, eq, notInArray } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import { windows } from "../../../drizzle/windows.ts";
import { type Tx, withBoard } from "../../db/transaction.ts";
import { agentChanged } from "../agents/directory.ts";
import { markSeen } from "../agents/last-seen.ts";
import { isPresent } from "../agents/roster.ts";
import { callerSession } from "../agents/sessions.ts";
import type { Broker } from "../broker.ts";
import { resetWakes, setWakes } from "../inbox/wakes.ts";
import { type Agent, defineOperation } from "../operation.ts";
import { mailToMention, mailToStayFor, personMailToMention } from "./announce.ts";
import { findWindow, hasEnded, hookAccess, runningAgent, sessionId, type Window, windowIs } from "./directory.ts";
import { mailSummary } from "./new-mail.ts";

const statusAfter = {
  prompt: "busy",
  woken: "busy",
  working: "busy",
  blocked: "blocked",
  /** No prompt blocks it any longer, if one did. */
  answered: "busy",
  stopping: "idle",
  idle: "idle",
  interrupted: "idle",
  /** Idle after a hook gave up on its answer, which may have been the only word of some mail. */
  unheard: "idle",
} as const;
type Event = keyof typeof statusAfter;
type Status = (typeof statusAfter)[Event];

const event = z.enum(Object.keys(statusAfter) as Event[]);

/** After these, a hook can show the person a line. */
const reachesPerson: Event[] = ["prompt", "woken", "working", "stopping", "idle"];

const mailFor: Partial<Record<Event, typeof mailToMention>> = {
  prompt: mailToMention,
  working: mailToMention,
  stopping: mailToStayFor,
};

/** A subagent has no window of its own, and a window may have no agent. */
interface Reporter {
  window: Window | undefined;
  agent: Agent | undefined;
}

async function shownStatus({ db }: Broker, agent: Agent) {
  const [row] = await db.orm.select({ status: agents.status }).from(agents).where(eq(agents.id, agent.id));
  return row?.status;
}

/** Most tool calls change nothing, and so write nothing. That also lets a status from `heartbeat` last the turn. */
function isNews(status: Status, window: Window | undefined, shown: string | undefined) {
  if (window?.rungAt || (shown === "idle" && status !== "idle")) return true;
  return (window?.state ?? shown ?? status) !== status;
}

async function setStatus(tx: Tx, status: Status, { window, agent }: Reporter) {
  const stillOpen = window && and(windowIs(window), notInArray(windows.state, ["closed", "died"]));
  await Promise.all([
    stillOpen && tx.orm.update(windows).set({ state: status, rungAt: null }).where(stillOpen),
    agent &&
      tx.orm
        .update(agents)
        .set({ status })
        .where(and(eq(agents.id, agent.id), isPresent)),
  ]);
  if (agent) agentChanged(tx, agent);
}

export const reportWindow = defineOperation({
  name: "report_window",
  description:
    "For the plugin: sets the status from what a window or subagent is doing, and gives mail to mention, once.",
  access: hookAccess,
  input: z.object({ session: sessionId, sub: sessionId.optional(), event }),
  output: z.object({ mail: mailSummary.optional(), person_mail: mailSummary.optional() }),
  async handler({ broker, principal }, { event, ...caller }) {
    const { workspaceId, userId } = principal;
    const session = callerSession(caller);
    const window = await findWindow(broker.db, userId, session);
    if (window && hasEnded(window)) return {};
    if (event === "answered" && window?.state !== "blocked") return {};
    const agent = await runningAgent(broker, userId, session);

    const seenByPerson = window && reachesPerson.includes(event);
    const [person_mail, mail, shown] = await Promise.all([
      seenByPerson ? personMailToMention(broker, principal, window) : undefined,
      agent && mailFor[event]?.(broker, agent),
      agent && shownStatus(broker, agent),
      agent && markSeen(broker, agent),
    ]);
    const status = mail ? "busy" : statusAfter[event];
    if (event === "prompt" || event === "unheard" || isNews(status, window, shown)) {
      await withBoard(broker.db, workspaceId, async (tx) => {
        await setStatus(tx, status, { window, agent });
        if (agent && event === "prompt") await resetWakes(tx, workspaceId, eq(agents.id, agent.id));
        if (agent && event === "unheard") await setWakes(tx, agent, { woken: 0, mentioned: 0 });
      });
    }
    return { mail, person_mail };
  },
});
