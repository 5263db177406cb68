import { and, eq, isNull } from "drizzle-orm";
import { tokens } from "../../../drizzle/auth.ts";
import { takeLock } from "../../db/locks.ts";
import type { Db } from "../../db/pool.ts";
import { type Tx, withLock } from "../../db/transaction.ts";
import { revokeTokens } from "../auth/tokens.ts";
import { emptyInboxes } from "../inbox/expiry.ts";
import type { Actor } from "../oversight/audit.ts";

/** Tables whose rows of the workspace simply go, each before any that it refers to. A test finds one that is missing. */
const erased = [
  "task_events",
  "task_blockers",
  "task_counts",
  "tasks",
  "runs",
  "runners",
  "windows",
  "reservations",
  "channels",
  "alerts",
  "invites",
];

/** Messages deleted under one hold of the mail lock. */
const STEP = 5000;

/**
 * Deletes all but the users, tokens, audit log and history, and gives the ids of the messages so far, for
 * `eraseHistory`. Counters stay, so ids never restart. Needs the board lock.
 */
export async function eraseWorkspace(tx: Tx, actor: Actor) {
  const { sql } = tx;
  const { workspaceId: workspace, at } = actor;
  const ofRuns = and(eq(tokens.workspaceId, workspace), eq(tokens.kind, "run"), isNull(tokens.revokedAt));
  const runTokens = await tx.orm.select({ id: tokens.id }).from(tokens).where(ofRuns);
  const runTokenIds = runTokens.map(({ id }) => id);
  await revokeTokens(tx, actor, runTokenIds);

  // A token that is kept must still work, so the agent that it is pinned to stays, as a blank one that has left.
  const kept = sql<{ id: number }[]>`
    update agents set left_at = case when not person then ${at}::timestamptz end, status = 'idle', session = null,
      note = null, repo = null, metadata = null, paused_at = null, standing_on = null
    where workspace_id = ${workspace} returning id`;
  const history = sql<{ first: number; last: number }[]>`
    select coalesce(min(id), 0) as first, coalesce(max(id), 0) as last from messages where workspace_id = ${workspace}`;
  const itsAgents = sql`(select id from agents where workspace_id = ${workspace})`;
  await sql.batch([
    takeLock(sql, "mail", workspace),
    ...erased.map((table) => sql`delete from ${sql(table)} where workspace_id = ${workspace}`),
    sql`delete from messages where workspace_id = ${workspace} and held_for is not null`,
    sql`delete from wakes where agent_id in ${itsAgents}`,
    sql`delete from idempotency_keys where agent_id in ${itsAgents}`,
    sql`delete from displaced_sessions where user_id in (select id from users where workspace_id = ${workspace})`,
    sql`
      delete from agents a where workspace_id = ${workspace} and not person
        and not exists (select from tokens where agent_id = a.id and revoked_at is null)`,
    kept,
    // A key's row stays, so that its version never repeats.
    sql`update state set value = null, expires_at = null where workspace_id = ${workspace} and value is not null`,
    sql`update workspaces set paused_at = null where id = ${workspace}`,
    history,
  ]);
  const keptIds = (await kept).map(({ id }) => id);
  emptyInboxes(tx, workspace, keptIds);
  tx.hint({ kind: "reset", workspace });
  return (await history)[0] ?? { first: 0, last: 0 };
}

/** In steps, so that a long history neither times out nor holds up new mail. */
export async function eraseHistory(db: Db, workspace: number, { first, last }: { first: number; last: number }) {
  for (let from = first; from <= last; from += STEP) {
    const to = Math.min(from + STEP - 1, last);
    await withLock(db, "mail", workspace, async (tx) => {
      await tx.sql.batch([
        tx.sql`delete from inbox where workspace_id = ${workspace} and message_id between ${from} and ${to}`,
        tx.sql`delete from messages where workspace_id = ${workspace} and id between ${from} and ${to}`,
      ]);
      if (to === last) tx.hint({ kind: "reset", workspace });
    });
  }
}
