import { and, eq } from "drizzle-orm";
import { channelMembers } from "../../../drizzle/channels.ts";
import { limits } from "../../core/limits.ts";
import { only } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Agent } from "../operation.ts";
import type { Channel } from "./directory.ts";

export const DEFAULT_BACKLOG = 20;

export const membership = (channel: Channel, agent: Agent) =>
  and(eq(channelMembers.channelId, channel.id), eq(channelMembers.agentId, agent.id));

interface Joining {
  backlog: number;
  wake: boolean | undefined;
  now: Date;
}

/** Needs the mail lock, so that each post is either in the backlog or delivered to the new member. */
export async function join(tx: Tx, channel: Channel, agent: Agent, { backlog, wake, now }: Joining) {
  const added = await tx.orm
    .insert(channelMembers)
    .values({ channelId: channel.id, agentId: agent.id, wake: wake ?? false })
    .onConflictDoNothing()
    .returning();
  if (added.length === 0) {
    if (wake !== undefined) await tx.orm.update(channelMembers).set({ wake }).where(membership(channel, agent));
    return { backlog: 0, older: 0 };
  }

  const { delivered, older } = only(
    await tx.sql<{ delivered: number; older: number }[]>`
      with posts as (
        select id, expires_at from messages
        where channel_id = ${channel.id} and sender_id <> ${agent.id} and (expires_at is null or expires_at > ${now})
        order by id desc limit ${backlog + limits.olderCount}
      ),
      delivered as (
        insert into inbox (workspace_id, message_id, agent_id, direct, wakes, expires_at)
        select ${agent.workspaceId}, id, ${agent.id}, false, false, expires_at from posts order by id desc limit ${backlog}
        on conflict do nothing returning 1
      )
      select (select count(*) from delivered) as delivered, greatest(count(*) - ${backlog}, 0) as older from posts`,
  );
  tx.hint({ kind: "channel", workspace: agent.workspaceId, name: channel.name });
  if (delivered > 0) tx.hint({ kind: "message", workspace: agent.workspaceId, agents: [agent.id] });
  return { backlog: delivered, older };
}
