import type { Sql, Statement } from "./pool.ts";

/**
 * A workspace has two locks, always taken in this order, and held until commit. The board lock covers agents, tokens,
 * tasks and reservations. The mail lock covers inboxes and channel membership, and makes message ids follow commit
 * order.
 */
const lockClass = { migration: 0x42_00, board: 0x42_01, mail: 0x42_02 } as const;

export type Lock = keyof typeof lockClass;

/** Must be a statement of its own: a statement's snapshot is taken before it waits for a lock. */
export const takeLock = (sql: Sql, lock: Lock, workspace: number): Statement =>
  sql`select pg_advisory_xact_lock(${lockClass[lock]}::int, ${workspace}::int)`;

/**
 * Settings for one transaction, which unlike a connection's also pass through a pooler. Plans are made once and kept,
 * so they must suit the tables when grown: hence no sequential scans, however small a table is today.
 */
export const transactionSettings = (sql: Sql): Statement => sql`
  select set_config('lock_timeout', '5s', true), set_config('idle_in_transaction_session_timeout', '10s', true),
    set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true),
    set_config('jit', 'off', true)`;
