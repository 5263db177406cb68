import { z } from "zod";
import { only } from "../../db/pool.ts";
import { type Tx, transaction, withLock } from "../../db/transaction.ts";
import { isUnread } from "../inbox/unread.ts";
import { defineOperation, type Principal } from "../operation.ts";
import { audit } from "../oversight/audit.ts";

/** Messages looked at under one hold of the mail lock. */
const STEP = 1000;

const date = z
  .string()
  .refine(
    (value) =>
      z.iso.date().safeParse(value).success || z.iso.datetime({ offset: true, local: true }).safeParse(value).success,
    "must be an ISO date or time, such as 2027-01-31 or 2027-01-31T12:00:00Z",
  );

/** A time without a zone is UTC, as every time in a result is. */
const parseUtc = (value: string) => new Date(/T[\d:.]+$/.test(value) ? `${value}Z` : value);

/** A message's place in time. The time is Postgres's own text, which has more digits than a `Date`. */
interface Place {
  at: string;
  id: number;
}

interface Range {
  after: Place;
  before: Date;
  now: Date;
}

/** Under the mail lock, no join can put a message in an inbox between the check and the delete. */
async function purgeStep({ sql }: Tx, { workspaceId, userId, scope }: Principal, { after, before, now }: Range) {
  const rows = await sql<{ last: Place | null; deleted: number; kept: number }[]>`
    with step as (
      select id, sent_at, held_for, coalesce(sender_user_id, recipient_user_id) as user_id from messages
      where workspace_id = ${workspaceId} and (sent_at, id) > (${after.at}::text::timestamptz, ${after.id})
        and sent_at < ${before}
      order by sent_at, id limit ${STEP}
    ),
    old as (
      select id, held_for is not null or (
        select true from inbox i
        where i.workspace_id = ${workspaceId} and i.message_id = step.id and (${isUnread(sql, now)}) is true limit 1
      ) is not null as unread
      from step where ${scope === "admin"}::bool or user_id = ${userId}
    ),
    receipts as (
      delete from inbox where workspace_id = ${workspaceId} and message_id = any(array(select id from old where not unread))
    ),
    purged as (
      delete from messages where workspace_id = ${workspaceId} and id = any(array(select id from old where not unread))
    )
    select (select json_build_object('at', sent_at, 'id', id) from step order by sent_at, id offset ${STEP - 1}) as last,
      count(*) filter (where not unread) as deleted, count(*) filter (where unread) as kept
    from old`;
  return only(rows);
}

export const purgeHistory = defineOperation({
  name: "purge_history",
  description: "Delete for good what your user's agents sent before a date (an admin: all). Unread mail is kept.",
  tool: { destructive: true, idempotent: true },
  access: { scope: "agent", agent: "optional", pinned: false },
  input: z.object({ before_date: date.describe("ISO date or time") }),
  output: z.object({ deleted: z.int(), kept_unread: z.int() }),
  async handler({ broker: { db, clock }, principal }, { before_date }) {
    const now = clock.now();
    const before = parseUtc(before_date);
    // The entry comes first, so that a purge cut short by a crash is on record too.
    await transaction(db, (tx) =>
      audit(tx, { ...principal, at: now }, "history.purge", { before: before.toISOString() }),
    );

    const total = { deleted: 0, kept_unread: 0 };
    for (let after: Place | null = { at: "-infinity", id: 0 }; after !== null; ) {
      const range: Range = { after, before, now };
      const step = await withLock(db, "mail", principal.workspaceId, (tx) => purgeStep(tx, principal, range));
      total.deleted += step.deleted;
      total.kept_unread += step.kept;
      after = step.last;
    }
    return total;
  },
});
