import { present } from "../../core/results.ts";
import type { Broker } from "../broker.ts";
import type { Agent } from "../operation.ts";
import { unreadCount } from "./mailroom.ts";
import { isUnread } from "./unread.ts";

const PEEK_LIMIT = 50;

/** An agent's unread mail, for an onlooker. Unlike a poll it marks nothing as seen, and is no sign of life. */
export async function peekInbox(broker: Broker, agent: Agent) {
  const { sql } = broker.db;
  const rows = await sql`
    select m.* from (
      select message_id from inbox i where i.agent_id = ${agent.id} and ${isUnread(sql, broker.clock.now())}
      order by i.state, i.direct desc, i.message_id limit ${PEEK_LIMIT}
    ) unread, lateral (
      select id, sender as "from", owner, address as "to", content, sent_at, type, reply_to, expires_at
      from messages where workspace_id = ${agent.workspaceId} and id = unread.message_id limit 1
    ) m
    order by m.id`;
  const unread = await unreadCount(broker, agent);
  return { messages: rows.map(present), unread_count: unread, more: unread > rows.length || undefined };
}
