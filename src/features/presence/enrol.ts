import { and, eq, isNotNull } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import { BrokerError } from "../../core/errors.ts";
import { firstFreeName, keyOf } from "../../core/names.ts";
import { only, type Queries } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import { named, selectAgents } from "../agents/directory.ts";
import { collectHeldMail } from "../inbox/held.ts";
import type { Agent } from "../operation.ts";

/** The first of `base`, `base-2`, ... that no agent has. */
export async function unusedName({ orm }: Queries, workspaceId: number, base: string): Promise<string> {
  const rows = await orm
    .select({ key: agents.key })
    .from(agents)
    .where(and(eq(agents.workspaceId, workspaceId), isNotNull(agents.key)));
  const taken = new Set(rows.map((row) => row.key));
  return firstFreeName(base, (key) => taken.has(key));
}

interface Enrolment {
  workspaceId: number;
  userId: number;
  name: string;
  at: Date;
}

/**
 * Finds a user's agent by name, or creates it and gives it the mail held for that name. A new agent starts as one that
 * has left, and `admit` brings it in. Needs the board lock.
 */
export async function enrol(
  tx: Tx,
  { workspaceId, userId, name, at }: Enrolment,
): Promise<{ agent: Agent; isNew: boolean }> {
  const [existing] = await selectAgents(tx, named(workspaceId, name));
  if (existing?.userId === userId) return { agent: existing, isNew: false };
  if (existing) {
    const free = await unusedName(tx, workspaceId, name);
    throw new BrokerError(
      "name_taken",
      `${existing.name} is another user's agent. Choose another name, such as ${free}.`,
      {
        suggestions: [free],
      },
    );
  }

  await tx.orm
    .insert(agents)
    .values({ workspaceId, userId, name, key: keyOf(name), role: "peer", lastSeen: at, leftAt: at });
  const agent = only(await selectAgents(tx, named(workspaceId, name)));
  collectHeldMail(tx, agent, at);
  tx.hint({ kind: "message", workspace: workspaceId, agents: [agent.id] });
  return { agent, isNew: true };
}
