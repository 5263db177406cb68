import { and, eq, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { inbox, messages } from "../../../drizzle/messages.ts";
import { page, present } from "../../core/results.ts";
import { inTurn } from "../../db/turns.ts";
import type { Broker } from "../broker.ts";
import { fold, message } from "../inbox/letter.ts";
import type { Principal } from "../operation.ts";
import { visibleRanges, visibleTo } from "./visibility.ts";

const states = ["waiting", "seen", "acked", "expired"] as const;

export const pastMessage = message.extend({ state: z.enum(states).optional().describe("Of a direct message") });

export const containing = (text: string) =>
  sql`strpos(coalesce(${messages.folded}, lower(${messages.content} collate "C")), ${fold(text)}) > 0`;

/** A held message is in no inbox yet. One whose time has passed is expired, whether or not a sweep has said so. */
const stateAt = (now: Date) => sql<(typeof states)[number] | null>`case when messages.direct then coalesce(
  (select case when state in ('waiting', 'seen') and expires_at <= ${now} then 'expired' else state::text end
    from ${inbox} where workspace_id = messages.workspace_id and message_id = messages.id limit 1),
  case when messages.held_for is null or messages.expires_at <= ${now} then 'expired' else 'waiting' end) end`;

interface Selection {
  where: SQL | undefined;
  /**
   * Where to look. Each range is read in the order of its index and only as far as the limit, so the cost does not
   * grow with the history. As one condition with `or`, Postgres would read and sort all of them.
   */
  ranges?: (SQL | undefined)[] | undefined;
  /** It may have to read the whole history. */
  scans?: boolean;
  order: SQL;
  limit: number;
}

/** A page of the messages that a token may read. */
export async function readHistory(broker: Broker, principal: Principal, selection: Selection) {
  const { orm } = selection.scans ? broker.db.patient : broker.db;
  const { where, ranges = visibleRanges(principal), order, limit } = selection;
  const firstOfEach = ranges.map(
    (range) =>
      sql`(select ${messages.id} from ${messages} where ${and(visibleTo(principal), range, where)}
        order by ${order} limit ${limit + 1})`,
  );
  const ids = sql`array(${sql.join(firstOfEach, sql` union all `)})`;
  const query = orm
    .select({
      id: messages.id,
      from: messages.sender,
      owner: messages.owner,
      to: messages.address,
      content: messages.content,
      sent_at: messages.sentAt,
      type: messages.type,
      reply_to: messages.replyTo,
      expires_at: messages.expiresAt,
      state: stateAt(broker.clock.now()),
    })
    .from(messages)
    .where(and(eq(messages.workspaceId, principal.workspaceId), sql`${messages.id} = any(${ids})`))
    .orderBy(order)
    .limit(limit + 1);
  // A scan keeps a core of the database busy, so a workspace gets one at a time.
  const found = await (selection.scans ? inTurn(broker.db, `scan:${principal.workspaceId}`, () => query) : query);
  const { rows, more } = page(found, limit);
  return { messages: rows.map(present), more };
}
