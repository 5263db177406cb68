import { eq } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import { workspaces } from "../../../drizzle/auth.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { withBoard } from "../../db/transaction.ts";
import { agentByName, agentChanged, agentNotFound } from "../agents/directory.ts";
import type { Broker } from "../broker.ts";
import { resetWakes } from "../inbox/wakes.ts";
import { defineOperation, type Principal } from "../operation.ts";
import { audit } from "../oversight/audit.ts";

async function setPaused(broker: Broker, principal: Principal, name: string | undefined, paused: boolean) {
  const { workspaceId } = principal;
  const agent = name === undefined ? undefined : await agentByName(broker, workspaceId, name);
  if (name !== undefined && !agent) throw await agentNotFound(broker.db, workspaceId, name);
  if (principal.scope !== "admin" && agent?.userId !== principal.userId) {
    throw new BrokerError("forbidden", 'Without an admin token, name an agent of your own in "agent".');
  }

  await withBoard(broker.db, workspaceId, async (tx) => {
    const at = broker.clock.now();
    const pausedAt = paused ? at : null;
    if (agent) {
      await tx.orm.update(agents).set({ pausedAt }).where(eq(agents.id, agent.id));
      agentChanged(tx, agent);
    } else await tx.orm.update(workspaces).set({ pausedAt }).where(eq(workspaces.id, workspaceId));
    if (!paused) await resetWakes(tx, workspaceId, agent && eq(agents.id, agent.id));
    await audit(tx, { ...principal, at }, paused ? "pause" : "resume", { agent: agent?.name });
    tx.hint({ kind: "pause", workspace: workspaceId, name: agent?.name ?? "all" });
  });
  return { paused, agent: agent?.name };
}

const declaration = {
  access: { scope: "agent", agent: "optional", pinned: false },
  input: z.object({ agent: field.name.optional().describe("Left out: the whole workspace, which needs `admin`") }),
  output: z.object({ paused: z.boolean(), agent: z.string().optional() }),
} as const;

export const pause = defineOperation({
  name: "pause",
  description: "Stops wakes, claims and spawns for an agent or the whole workspace. Mail is still kept.",
  ...declaration,
  handler: ({ broker, principal }, { agent }) => setPaused(broker, principal, agent, true),
});

export const resume = defineOperation({
  name: "resume",
  description: "Ends a pause, and lets agents that reached the wake limit be woken again.",
  ...declaration,
  handler: ({ broker, principal }, { agent }) => setPaused(broker, principal, agent, false),
});
