import type { Hint } from "../core/bus.ts";
import { HINT_CHANNEL } from "./listener.ts";
import { type Lock, takeLock, transactionSettings } from "./locks.ts";
import { type Db, type Queries, queriesOn, type Sql, type Statement } from "./pool.ts";
import { inTurn } from "./turns.ts";

/** Inside a transaction, query through it alone: waiting for a second connection can exhaust the pool. */
export interface Tx extends Queries {
  /** Tells every instance of a change, if it commits. */
  hint(hint: Hint): void;
  /** Adds statements to the commit's own round trip, so that a lock they take is not held across the network. */
  atCommit(statements: () => Statement[]): void;
}

type Work<T> = (tx: Tx) => Promise<T>;

interface Held {
  lock: Lock;
  workspace: number;
  /** Statements to send right behind the lock, in the same round trip. */
  first?(sql: Sql): Statement[];
}

export async function transaction<T>(db: Db, work: Work<T>, held?: Held): Promise<T> {
  db.breaker.check();
  const sql = await db.sql.reserve();
  const hints: Hint[] = [];
  const closing: (() => Statement[])[] = [];
  const tx: Tx = { ...queriesOn(sql), hint: (hint) => hints.push(hint), atCommit: (last) => closing.push(last) };
  try {
    await sql.batch([
      sql`begin`,
      transactionSettings(sql),
      ...(held ? [takeLock(sql, held.lock, held.workspace), ...(held.first?.(sql) ?? [])] : []),
    ]);
    const result = await work(tx);
    const last = closing.flatMap((statements) => statements());
    if (hints.length > 0) {
      const payloads = hints.map((hint) => JSON.stringify(hint));
      last.push(sql`select pg_notify(${HINT_CHANNEL}, payload) from unnest(${payloads}::text[]) payload`);
    }
    const answers = await sql.batch([...last, sql`commit`]);
    // Postgres answers the commit of a failed transaction with a rollback, not an error.
    if (answers.at(-1)?.command !== "COMMIT") throw new Error("The transaction was rolled back");
    for (const hint of hints) db.bus.invalidate(hint);
    return result;
  } catch (error) {
    await sql`rollback`.catch(() => {});
    throw error;
  } finally {
    sql.release();
  }
}

/** A transaction under one of a workspace's locks. */
export const withLock = <T>(db: Db, lock: Lock, workspace: number, work: Work<T>, first?: Held["first"]) =>
  inTurn(db, `${lock}:${workspace}`, () => transaction(db, work, { lock, workspace, first }));

export const withBoard = <T>(db: Db, workspace: number, work: Work<T>) => withLock(db, "board", workspace, work);

/** The rows of each of some statements. */
export type RowsOf<Reads> = { -readonly [N in keyof Reads]: Awaited<Reads[N]> };

/** Saves a round trip under the board lock, for work that knows beforehand what it will read. */
export function withBoardRead<Reads extends (Statement | undefined)[], T>(
  db: Db,
  workspace: number,
  read: (sql: Sql) => [...Reads],
  work: (tx: Tx, rows: RowsOf<Reads>) => Promise<T>,
): Promise<T> {
  let reads: Reads;
  const first = (sql: Sql) => {
    reads = read(sql);
    return reads.filter((statement) => statement !== undefined);
  };
  return withLock(db, "board", workspace, async (tx) => work(tx, await Promise.all(reads)), first);
}
