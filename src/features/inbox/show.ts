import { limits } from "../../core/limits.ts";
import type { Sql } from "../../db/pool.ts";
import { isUnread } from "./unread.ts";

/** Characters of a result that are left for messages once its other fields are written. */
const ROOM = limits.result - 300;

export interface Look {
  limit: number;
  /** Characters that the caller needs for other lists in the same result. */
  reserved?: number;
  since?: number | undefined;
  channelId?: number | undefined;
  /** In lower case. */
  from?: string | undefined;
  type?: string | undefined;
}

export interface ShownRow {
  agent_id: number;
  more: boolean;
  id: number;
  from: string;
  owner: string;
  to: string;
  content: string;
  sent_at: Date;
  type: string | null;
  reply_to: number | null;
  expires_at: Date | null;
  redelivered: true | null;
}

/**
 * Picks the unread messages that fit in each agent's result, and marks those as seen. New ones go before those shown
 * already, and direct before group mail, so that a full inbox hides nothing new. It must follow the mail lock.
 */
export function show(sql: Sql, workspace: number, looks: (Look & { agentId: number })[], now: Date) {
  return sql<ShownRow[]>`
    with shown as (
      select ask."agentId" as agent_id, ranked.* from jsonb_to_recordset(${JSON.stringify(looks)}::jsonb) as ask(
        "agentId" int, "limit" int, reserved int, since bigint, "channelId" int, "from" text, type text
      ), lateral (
        select *, row_number() over preferred as rank, sum(size) over preferred as used, count(*) over () as found
        from (
          select i.ctid as place, i.state, m.* from inbox i, lateral (
            select id, direct, sender, owner, address, content, sent_at, type, reply_to, expires_at, channel_id, size
            from messages where workspace_id = ${workspace} and id = i.message_id limit 1
          ) m
          where i.agent_id = ask."agentId" and ${isUnread(sql, now)}
            and (ask.since is null or i.state = 'waiting' or i.message_id > ask.since)
            and (ask."channelId" is null or m.channel_id = ask."channelId")
            and (ask."from" is null or lower(m.sender collate "C") = ask."from")
            and (ask.type is null or m.type = ask.type)
          order by i.state, i.direct desc, i.message_id
          limit ask."limit" + 1
        ) matching
        window preferred as (order by state, direct desc, id rows unbounded preceding)
      ) ranked
      where rank = 1 or (rank <= ask."limit" and used <= ${ROOM} - coalesce(ask.reserved, 0))
    ),
    marked as (
      update inbox set state = 'seen' where ctid = any(array(select place from shown where state = 'waiting'))
    )
    select agent_id, found > count(*) over (partition by agent_id) as more, id, sender as "from", owner,
      address as "to", content, sent_at, type, reply_to, expires_at, nullif(state = 'seen', false) as redelivered
    from shown order by id`;
}
