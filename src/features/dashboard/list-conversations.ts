import { and, between, desc, isNotNull, sql } from "drizzle-orm";
import { z } from "zod";
import { messages } from "../../../drizzle/messages.ts";
import * as field from "../../core/fields.ts";
import { page } from "../../core/results.ts";
import type { Queries } from "../../db/pool.ts";
import { visibleTo } from "../messages/visibility.ts";
import { defineOperation, type Principal } from "../operation.ts";
import { lastId, RECENT } from "./recent.ts";

/** In a busy workspace, this many messages fill a page. */
const GLANCE = 1000;

async function pairsAmong({ orm }: Queries, principal: Principal, first: number, last: number, limit: number) {
  const one = sql<string>`least(${messages.sender} collate "C", ${messages.address})`;
  const other = sql<string>`greatest(${messages.sender} collate "C", ${messages.address})`;
  const latest = sql<number>`max(${messages.id})`;
  const found = await orm
    .select({ one, other, latest })
    .from(messages)
    .where(and(visibleTo(principal), between(messages.id, first, last), isNotNull(messages.recipientId)))
    .groupBy(one, other)
    .orderBy(desc(latest))
    .limit(limit + 1);
  return { ...page(found, limit), first };
}

export const listConversations = defineOperation({
  name: "list_conversations",
  description: `Lists the pairs who exchanged direct messages that you may read, latest first. One call looks through ${RECENT} messages at most, and a pair may come again on a later page.`,
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({ before: field.id.optional().describe("The last page's `next`"), limit: field.count(30) }),
  output: z.object({
    conversations: z.array(z.object({ between: z.array(z.string()), last_id: field.id })),
    next: field.id.optional().describe("Present while older messages remain"),
  }),
  async handler({ broker: { db }, principal }, { before, limit }) {
    const last = before === undefined ? await lastId(db, principal.workspaceId, "message") : before - 1;
    const glance = await pairsAmong(db, principal, last - GLANCE + 1, last, limit);
    const enough = glance.more || glance.first <= 1;
    const { rows, more, first } = enough ? glance : await pairsAmong(db, principal, last - RECENT + 1, last, limit);
    const next = more ? rows.at(-1)?.latest : first;
    return {
      conversations: rows.map((row) => ({ between: [row.one, row.other], last_id: row.latest })),
      next: next !== undefined && next > 1 ? next : undefined,
    };
  },
});
