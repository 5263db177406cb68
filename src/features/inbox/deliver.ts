import { limits } from "../../core/limits.ts";
import { HINT_CHANNEL } from "../../db/listener.ts";
import type { Sql, Statement } from "../../db/pool.ts";
import { keysExpireAt } from "../agents/idempotency.ts";
import { onlineSince } from "../agents/roster.ts";
import type { Broker } from "../broker.ts";
import { type Audience, type Letter, toRecord } from "./letter.ts";

/** A notification holds 8,000 bytes. Past this many recipients it names none, and every waiter looks. */
const NAMED_RECIPIENTS = 700;

interface Receipt {
  message_id: number;
  delivered_to: string[];
  recipient_count: number;
  offline?: string[];
  held?: true;
}

/** One for each letter that was stored now, or had been under the same key. A letter that reached nobody has none. */
export interface DeliveryRow {
  /** The letter's position, from 1. */
  n: number;
  receipt: Receipt;
  /** Set when the receipt is an earlier call's. */
  fingerprint: string | null;
}

/** Who each kind of audience is, for a letter `l`. */
const recipients: Record<Audience["kind"], (sql: Sql, workspace: number) => Statement> = {
  name: (sql, workspace) => sql`
    select a.id, a.user_id, a.name, a.left_at, a.last_seen, true as wakes from agents a
    where l.kind = 'name' and a.workspace_id = ${workspace} and a.key = l.target`,
  agent: (sql) => sql`
    select a.id, a.user_id, a.name, a.left_at, a.last_seen, true as wakes from agents a
    where l.kind = 'agent' and a.id = l.target_id and a.key is not null`,
  role: (sql, workspace) => sql`
    select a.id, a.user_id, a.name, a.left_at, a.last_seen, true as wakes from agents a
    where l.kind = 'role' and a.workspace_id = ${workspace} and lower(a.role) = l.target
      and a.left_at is null and not a.person and a.id <> l.sender_id`,
  all: (sql, workspace) => sql`
    select a.id, a.user_id, a.name, a.left_at, a.last_seen, a.key = any(l.mentions) as wakes from agents a
    where l.kind = 'all' and a.workspace_id = ${workspace}
      and a.left_at is null and not a.person and a.id <> l.sender_id`,
  channel: (sql) => sql`
    select a.id, a.user_id, a.name, a.left_at, a.last_seen, m.wake or a.key = any(l.mentions) as wakes
    from channel_members m, lateral (select * from agents where id = m.agent_id limit 1) a
    where l.kind = 'channel' and m.channel_id = l.target_id and a.id <> l.sender_id`,
};

/**
 * The one statement that stores messages: it finds each letter's recipients, numbers the letters, fills the inboxes and
 * sends one hint. It must follow the mail lock. Parts that no letter needs are left out, as each costs time to set up.
 */
export function deliver(broker: Broker, sql: Sql, workspace: number, letters: Letter[]) {
  const now = broker.clock.now();
  const nothing = sql``;
  const kinds = [...new Set(letters.map((letter) => letter.audience.kind))].sort();
  const reached = kinds
    .map((kind) => recipients[kind](sql, workspace))
    .reduce((all, next) => sql`${all} union all ${next}`);
  const keyed = letters.some((letter) => letter.idempotency);
  const replying = letters.some((letter) => letter.reply);
  const names = sql.unsafe(`[1:${limits.recipientNames}]`);

  const findRepeats = sql`
    repeated as (
      select l.n, k.result, k.fingerprint from letter l, lateral (
        select * from idempotency_keys
        where agent_id = l.sender_id and operation = 'send_message' and key = l.key limit 1
      ) k where k.at > ${keysExpireAt(now)}
    ),`;
  const rememberKeys = sql`,
    remembered as (
      insert into idempotency_keys (agent_id, operation, key, fingerprint, result, at)
      select sender_id, 'send_message', key, fingerprint, receipt, ${now} from sent where key is not null
      on conflict (agent_id, operation, key)
      do update set fingerprint = excluded.fingerprint, result = excluded.result, at = excluded.at
    )`;
  const acknowledgeAnswered = sql`,
    answered as (
      update inbox set state = 'acked' where ctid = any(array(
        select i.ctid from sent, lateral (
          select ctid, state from inbox
          where workspace_id = ${workspace} and message_id = sent.reply_to and agent_id = sent.sender_id limit 1
        ) i where i.state in ('waiting', 'seen')
      ))
    )`;

  return sql<DeliveryRow[]>`
    with letter as (
      select * from rows from (jsonb_to_recordset(${JSON.stringify(letters.map(toRecord))}::jsonb) as (
        kind text, target text, target_id int, hold bool, direct bool, address text, sender_id int,
        sender_user_id int, sender text, owner text, content text, folded text, mentions text[], size int, type text,
        reply_to bigint, thread_id bigint, expires_at timestamptz, topic text, key text, fingerprint text
      )) with ordinality as l(
        kind, target, target_id, hold, direct, address, sender_id, sender_user_id, sender, owner, content, folded,
        mentions, size, type, reply_to, thread_id, expires_at, topic, key, fingerprint, n
      )
    ),
    ${keyed ? findRepeats : nothing}
    numbered as (
      select l.*, reach.*, l.hold and reach.total = 0 as held,
        (select value from counters where workspace_id = ${workspace} and name = 'message')
          + row_number() over (order by l.n) as id
      from letter l, lateral (
        select count(*) as total, array_agg(id) as agent_ids, array_agg(wakes) as wakes, min(user_id) as user_id,
          (array_agg(name))${names} as names,
          (array_agg(name) filter (where left_at is not null or last_seen <= ${onlineSince(broker)}))${names} as offline
        from (${reached}) recipient
      ) reach
      where (reach.total > 0 or l.hold or l.kind in ('all', 'channel'))
        ${keyed ? sql`and l.n not in (select n from repeated)` : nothing}
    ),
    sent as (
      select *, json_strip_nulls(json_build_object(
        'message_id', id, 'delivered_to', coalesce(names, '{}'), 'recipient_count', total, 'offline', offline,
        'held', nullif(held, false)
      )) as receipt from numbered
    ),
    stored as (
      insert into messages (
        workspace_id, id, sender_id, sender_user_id, sender, owner, address, direct, recipient_id, recipient_user_id,
        held_for, channel_id, content, folded, size, type, reply_to, thread_id, sent_at, expires_at
      )
      select ${workspace}, id, sender_id, sender_user_id, sender, owner,
        coalesce(case when direct then names[1] end, address), direct,
        case when direct then agent_ids[1] end, case when direct then user_id end, case when held then target end,
        case when kind = 'channel' then target_id end, content, folded, size, type, reply_to, thread_id, ${now},
        expires_at
      from sent
    ),
    delivered as (
      insert into inbox (workspace_id, message_id, agent_id, direct, wakes, expires_at, topic)
      select ${workspace}, sent.id, r.agent_id, direct, r.wakes, expires_at, topic
      from sent, unnest(sent.agent_ids, sent.wakes) as r(agent_id, wakes)
      returning agent_id
    ),
    counted as (
      update counters set value = range.last
      from (select min(id) as first, max(id) as last from sent) range
      where workspace_id = ${workspace} and name = 'message' and range.last is not null
      returning pg_notify(${HINT_CHANNEL}, json_build_object(
        'kind', 'message', 'workspace', workspace_id, 'first', range.first, 'id', range.last,
        'agents', (
          select case when count(*) <= ${NAMED_RECIPIENTS} then coalesce(array_agg(agent_id), '{}') end
          from (select distinct agent_id from delivered) d
        )
      )::text)
    )
    ${keyed ? rememberKeys : nothing}
    ${replying ? acknowledgeAnswered : nothing}
    select n, receipt, null as fingerprint from sent
    ${keyed ? sql`union all select n, result, fingerprint from repeated` : nothing}`;
}
