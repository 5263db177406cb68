import { z } from "zod";
import { windows } from "../../../drizzle/windows.ts";
import { stopAll } from "../../core/bus.ts";
import { earlier, later, SECOND } from "../../core/clock.ts";
import { withBoard } from "../../db/transaction.ts";
import { keepOnline } from "../agents/last-seen.ts";
import { callerSession } from "../agents/sessions.ts";
import type { Broker } from "../broker.ts";
import { onMail } from "../inbox/waiters.ts";
import { mayWake } from "../inbox/wakes.ts";
import { type Agent, defineOperation } from "../operation.ts";
import { recordWake } from "./announce.ts";
import { findWindow, hasEnded, hookAccess, runningAgent, sessionId, type Window, windowIs } from "./directory.ts";
import { mailSummary, newMail } from "./new-mail.ts";

/** Under the minute after which proxies close a silent connection. */
const WAIT_SECONDS = 25;
/** How long a ring that the window has not reacted to stands for later mail as well. */
const RING_LASTS_MS = 20 * SECOND;

async function mailToRingFor(broker: Broker, window: Window, agent: Agent) {
  const mail = window.state === "idle" ? await newMail(broker, agent) : undefined;
  if (!mail?.waking) return undefined;
  if (mail.ignored && window.rungAt && window.rungAt > earlier(broker.clock.now(), RING_LASTS_MS)) return undefined;
  const allowed = await withBoard(broker.db, agent.workspaceId, (tx) => mayWake(broker, tx, agent));
  return allowed ? mail.summary : undefined;
}

/** Calls `wake` on whatever may make a window ring, or give it another agent. */
function onChange(broker: Broker, workspace: number, agent: Agent | undefined, wake: () => void) {
  const { bus } = broker;
  return stopAll(
    bus.on({ kind: "reset", workspace }, wake),
    bus.on({ kind: "agent", workspace, id: agent?.id }, wake),
    ...(agent
      ? [
          bus.on({ kind: "pause", workspace }, wake),
          bus.on({ kind: "window", workspace, id: agent.id }, wake),
          onMail(broker, agent, wake),
          keepOnline(broker, agent.id),
        ]
      : []),
  );
}

export const waitForWake = defineOperation({
  name: "wait_for_wake",
  description:
    "For the plugin's doorbell: keeps a window's agent online, and returns when mail should wake it. The same mail is offered until it is confirmed in `rung`.",
  access: hookAccess,
  input: z.object({
    session: sessionId,
    wakeable: z.boolean().optional().describe("The doorbell is able to ring"),
    rung: mailSummary.optional().describe("The last result's mail, once the window has taken it"),
  }),
  output: z.object({
    mail: mailSummary.optional(),
    unknown: z.boolean().optional().describe("No such window is open"),
  }),
  async handler({ broker, principal: { workspaceId, userId }, wait }, { wakeable, rung, ...caller }) {
    const { db, clock } = broker;
    const session = callerSession(caller);
    const openWindow = async () => {
      const window = await findWindow(db, userId, session);
      return window && !hasEnded(window) ? window : undefined;
    };
    if (!(await openWindow())) return { unknown: true };

    const agent = await runningAgent(broker, userId, session);
    const seenAt = clock.now();
    const isNew =
      rung && agent?.name === rung.to && (await withBoard(db, workspaceId, (tx) => recordWake(tx, agent, rung.latest)));
    const wakeableUntil = wakeable ? later(seenAt, (WAIT_SECONDS + 10) * SECOND) : null;
    await db.orm
      .update(windows)
      .set({ seenAt, wakeableUntil, rungAt: isNew ? seenAt : undefined })
      .where(windowIs({ userId, session }));

    const found = await wait(WAIT_SECONDS, {
      on: (wake) => onChange(broker, workspaceId, agent, wake),
      async look() {
        const window = await openWindow();
        // The next wait follows the window to its new agent.
        if (!window || (await runningAgent(broker, userId, session))?.id !== agent?.id) return {};
        const mail = agent && wakeable ? await mailToRingFor(broker, window, agent) : undefined;
        return mail && { mail };
      },
      done: (found) => found !== undefined,
    });
    return found ?? {};
  },
});
