import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import { type Tx, withBoard } from "../../db/transaction.ts";
import { selectAgents } from "../agents/directory.ts";
import type { Broker } from "../broker.ts";
import { emptyInboxes } from "../inbox/expiry.ts";
import { defineOperation, type Principal } from "../operation.ts";
import { audit } from "../oversight/audit.ts";
import { leave } from "../presence/leave.ts";
import { askToStop, liveRuns } from "../runs/records.ts";
import { eraseHistory, eraseWorkspace } from "./erase-workspace.ts";

async function resetOwnAgents(broker: Broker, tx: Tx, { workspaceId, userId }: Principal) {
  const own = await selectAgents(tx, and(eq(agents.userId, userId), eq(agents.person, false)));
  for (const agent of own) if (!agent.leftAt) await leave(broker, tx, agent);
  // A spawned agent's next call would bring it back.
  for (const run of await liveRuns(tx, workspaceId)) if (run.userId === userId && run.agentId) await askToStop(tx, run);
  const ids = own.map(({ id }) => id);
  emptyInboxes(tx, workspaceId, ids);
  return own.length;
}

export const reset = defineOperation({
  name: "reset",
  description:
    "Unregisters your user's agents and empties their inboxes. With an `admin` token, deletes everything in the workspace but its users, tokens and audit log. Ids never restart.",
  access: { scope: "agent", agent: "unresolved", pinned: false },
  input: z.object({ confirm: field.text(100).describe("The workspace's name") }),
  output: z.object({
    reset: z.enum(["own_agents", "workspace"]),
    agents: z.int().optional().describe("How many of your own agents were reset"),
  }),
  async handler({ broker, principal }, { confirm }) {
    const { db, clock } = broker;
    const { workspaceId, workspaceName } = principal;
    const whole = principal.scope === "admin";
    if (keyOf(confirm.trim()) !== keyOf(workspaceName)) {
      const effect = whole
        ? "This deletes every agent, message and task in the workspace."
        : "This unregisters your agents and empties their inboxes.";
      throw new BrokerError("validation_error", `${effect} To go ahead, set "confirm" to its name, ${workspaceName}.`);
    }

    const actor = { ...principal, at: clock.now() };
    if (!whole) {
      return withBoard(db, workspaceId, async (tx) => {
        const count = await resetOwnAgents(broker, tx, principal);
        await audit(tx, actor, "reset", { of: "own_agents" });
        return { reset: "own_agents" as const, agents: count };
      });
    }
    const history = await withBoard(db.patient, workspaceId, async (tx) => {
      await audit(tx, actor, "reset", { of: "workspace" });
      return eraseWorkspace(tx, actor);
    });
    await eraseHistory(db, workspaceId, history);
    return { reset: "workspace" as const };
  },
});
