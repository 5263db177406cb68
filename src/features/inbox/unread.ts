import { limits } from "../../core/limits.ts";
import type { Sql } from "../../db/pool.ts";

/** What makes an inbox row `i` unread. Spelled as the `inbox_unread` index is, so that Postgres uses it. */
export const isUnread = (sql: Sql, now: Date) =>
  sql`i.state in ('waiting', 'seen') and (i.expires_at is null or i.expires_at > ${now})`;

export const countUnread = (sql: Sql, agentIds: number[], now: Date) => sql<{ id: number; unread: number }[]>`
  select id, (
    select count(*) from (
      select from inbox i where i.agent_id = agent.id and ${isUnread(sql, now)}
      order by i.state limit ${limits.unreadCount}
    ) counted
  ) as unread
  from unnest(${agentIds}::int[]) as agent(id)`;
