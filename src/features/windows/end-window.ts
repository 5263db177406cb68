import { and, eq, lt, lte, sql } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import { windows } from "../../../drizzle/windows.ts";
import { DAY, earlier, later, SECOND } from "../../core/clock.ts";
import { type Tx, withBoard } from "../../db/transaction.ts";
import { agentChanged, inSession, selectAgents } from "../agents/directory.ts";
import { isPresent } from "../agents/roster.ts";
import type { Broker, Chore } from "../broker.ts";
import { leave } from "../presence/leave.ts";
import { workOf } from "./briefing.ts";
import { type Window, windowIs } from "./directory.ts";

/** How long an ended window's agent keeps its work, in case the window is resumed. */
const GRACE_MS = 600 * SECOND;

export const presentIn = async (tx: Tx, { userId, session }: Pick<Window, "userId" | "session">) =>
  (await selectAgents(tx, and(inSession(userId, session), isPresent)))[0];

export const subagentsOf = (tx: Tx, { userId, session }: Window) =>
  selectAgents(tx, and(eq(agents.userId, userId), isPresent, sql`starts_with(${agents.session}, ${`${session}/`})`));

/** Needs the board lock. */
export async function endWindow(broker: Broker, tx: Tx, window: Window, state: "closed" | "died") {
  for (const subagent of await subagentsOf(tx, window)) await leave(broker, tx, subagent);

  const agent = await presentIn(tx, window);
  const holdsWork = agent && Object.values(await workOf(broker, tx, agent)).some((held) => held.length > 0);
  if (holdsWork) {
    await tx.orm.update(agents).set({ status: "idle" }).where(eq(agents.id, agent.id));
    agentChanged(tx, agent);
  } else if (agent) await leave(broker, tx, agent);

  const leaveAt = holdsWork ? later(broker.clock.now(), GRACE_MS) : null;
  await tx.orm.update(windows).set({ state, leaveAt, wakeableUntil: null }).where(windowIs(window));
}

export const sweepEndedWindows: Chore = {
  name: "sweep ended windows",
  everyMs: 1000,
  async run(broker) {
    const now = broker.clock.now();
    // A window that was resumed during an outage needs a moment to say so.
    if (broker.steadySince > earlier(now, 3 * SECOND)) return;
    const due = lte(windows.leaveAt, now);
    for (const window of await broker.db.orm.select().from(windows).where(due)) {
      await withBoard(broker.db, window.workspaceId, async (tx) => {
        const still = await tx.orm
          .update(windows)
          .set({ leaveAt: null })
          .where(and(windowIs(window), due))
          .returning();
        const agent = still.length > 0 && (await presentIn(tx, window));
        if (agent) await leave(broker, tx, agent);
      });
    }
  },
};

export const forgetOldWindows: Chore = {
  name: "forget old windows",
  everyMs: 60_000,
  async run({ db, clock }) {
    await db.orm.delete(windows).where(lt(windows.seenAt, earlier(clock.now(), 7 * DAY)));
  },
};
