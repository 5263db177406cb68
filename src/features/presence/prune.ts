import { inArray } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import { channelMembers } from "../../../drizzle/channels.ts";
import { DAY, earlier } from "../../core/clock.ts";
import { takeLock } from "../../db/locks.ts";
import type { Queries } from "../../db/pool.ts";
import { type Tx, withBoard } from "../../db/transaction.ts";
import { agentChanged } from "../agents/directory.ts";
import type { Broker, Chore } from "../broker.ts";
import { emptyInboxes } from "../inbox/expiry.ts";
import { isUnread } from "../inbox/unread.ts";
import type { Agent } from "../operation.ts";
import { tellOfPruning } from "../tasks/holdings.ts";

type Pruned = Pick<Agent, "id" | "workspaceId" | "name">;

/** Agents that left long ago, with no token pinned to them and no unread direct message from a peer. */
function prunable({ clock, config }: Broker, { sql }: Queries, workspaceId?: number) {
  const now = clock.now();
  return sql<Pruned[]>`
    select id, workspace_id as "workspaceId", name from agents a
    where left_at <= ${earlier(now, config.pruneAfterDays * DAY)} and key is not null
      ${workspaceId === undefined ? sql`` : sql`and workspace_id = ${workspaceId}`}
      and not exists (
        select from tokens where agent_id = a.id and revoked_at is null and (expires_at is null or expires_at > ${now})
      )
      and not exists (
        select from inbox i join messages m on m.workspace_id = i.workspace_id and m.id = i.message_id
        where i.agent_id = a.id and i.direct and ${isUnread(sql, now)} and m.sender_id is not null
      )
    limit 200`;
}

/** Frees the names of agents that have left. Their rows stay, as history and tasks point to them. */
export async function prune(tx: Tx, workspaceId: number, gone: Pruned[]): Promise<void> {
  const ids = gone.map((agent) => agent.id);
  await tx.orm.update(agents).set({ key: null, session: null }).where(inArray(agents.id, ids));
  await tx.orm.delete(channelMembers).where(inArray(channelMembers.agentId, ids));
  emptyInboxes(tx, workspaceId, ids);
  for (const agent of gone) agentChanged(tx, agent);
}

export const pruneAgents: Chore = {
  name: "prune agents",
  everyMs: 3000,
  async run(broker) {
    const candidates = await prunable(broker, broker.db);
    for (const workspaceId of new Set(candidates.map((agent) => agent.workspaceId))) {
      await withBoard(broker.db, workspaceId, async (tx) => {
        // With the mail lock too, no message can be accepted between this look and the pruning.
        await takeLock(tx.sql, "mail", workspaceId);
        const gone = await prunable(broker, tx, workspaceId);
        await prune(tx, workspaceId, gone);
        await Promise.all(gone.map((agent) => tellOfPruning(broker, tx, agent)));
      });
    }
  },
};
