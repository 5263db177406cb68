import { and, eq, isNull, lte } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import { withBoard } from "../../db/transaction.ts";
import { selectAgents } from "../agents/directory.ts";
import { flushLastSeen } from "../agents/last-seen.ts";
import { isPresent, staleBefore } from "../agents/roster.ts";
import type { Chore } from "../broker.ts";
import { leave } from "./leave.ts";

export const sweepStaleAgents: Chore = {
  name: "sweep stale agents",
  everyMs: 1000,
  async run(broker) {
    const limit = staleBefore(broker);
    if (!limit) return;
    await flushLastSeen(broker);
    const silent = and(isPresent, isNull(agents.standingOn), lte(agents.lastSeen, limit));
    for (const agent of await selectAgents(broker.db, silent)) {
      await withBoard(broker.db, agent.workspaceId, async (tx) => {
        // It may have called, or another instance may have swept it, since the first look.
        const still = await tx.orm
          .select({ id: agents.id })
          .from(agents)
          .where(and(eq(agents.id, agent.id), silent))
          .for("no key update");
        if (still.length > 0) await leave(broker, tx, agent);
      });
    }
  },
};
