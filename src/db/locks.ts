import type { Sql, Statement } from "./pool.ts";

/**
 * A workspace has two locks, always taken in this order, and held until commit. The board lock covers agents, tokens,
 * tasks and reservations. The mail lock covers inboxes and channel membership, and makes message ids follow commit
 * order.
 */
const lockClass = { migration: 0x42_00, board: 0x42_01, mail: 0x42_02 } as const;
const HERALD_LOCK = 0x42_03;

export type Lock = keyof typeof lockClass;

/** Must be a statement of its own: a statement's snapshot is taken before it waits for a lock. */
export const takeLock = (sql: Sql, lock: Lock, workspace: number): Statement =>
  sql`select pg_advisory_xact_lock(${lockClass[lock]}::int, ${workspace}::int)`;

/** Held by one session of the database, until that session ends. Its holder may take it again. */
export const tryHeraldLock = (sql: Sql) =>
  sql<{ held: boolean }[]>`select pg_try_advisory_lock(${HERALD_LOCK}::int, 0) as held`;

/**
 * Settings for one transaction, which unlike a connection's also pass through a pooler. Plans are made once and kept,
 * so they must suit the tables when grown: hence no sequential scans, however small a table is today.
 */
export const transactionSettings = (sql: Sql): Statement => sql`
  select set_config('lock_timeout', '4500ms', true), set_config('idle_in_transaction_session_timeout', '10s', true),
    set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true),
    set_config('jit', 'off', true)`;

/** For the rest of a transaction that reads the head of a long index: a bitmap scan would read all of it, and sort. */
export const inIndexOrder = (sql: Sql): Statement => sql`select set_config('enable_bitmapscan', 'off', true)`;

/** A read outside a transaction, planned as it would be inside one. */
export async function alongIndexes<Rows>(sql: Sql, read: Statement & PromiseLike<Rows>): Promise<Rows> {
  await sql.batch([transactionSettings(sql), read]);
  return read;
}

/**
 * Rolls back transactions of any instance that keep others waiting while their own connection has gone silent. No
 * timeout of Postgres's does this when the silence falls in the middle of a pipeline. Gives how many it ended.
 */
export async function endStalledHolders(sql: Sql): Promise<number> {
  const ended = await sql`
    with ours as materialized (
      select pid, wait_event_type, state_change from pg_stat_activity
      where datname = current_database() and usename = current_user
        and application_name = current_setting('application_name')
    )
    select pg_terminate_backend(pid) from ours
    where wait_event_type = 'Client' and state_change < now() - interval '3 seconds'
      and pid in (select unnest(pg_blocking_pids(pid)) from ours where wait_event_type = 'Lock')`;
  return ended.length;
}
