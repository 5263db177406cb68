import { and, between, desc, isNotNull, sql } from "drizzle-orm";
import { z } from "zod";
import { messages } from "../../../drizzle/messages.ts";
import * as field from "../../core/fields.ts";
import { page } from "../../core/results.ts";
import { visibleTo } from "../messages/visibility.ts";
import { defineOperation } from "../operation.ts";
import { lastId, RECENT } from "./recent.ts";

export const listConversations = defineOperation({
  name: "list_conversations",
  description: `Lists the pairs who exchanged direct messages that you may read, latest first. One call looks through ${RECENT} messages, and a pair may come again on a later page.`,
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({ before: field.id.optional().describe("The last page's `next`"), limit: field.count(30) }),
  output: z.object({
    conversations: z.array(z.object({ between: z.array(z.string()), last_id: field.id })),
    next: field.id.optional().describe("Present while older messages remain"),
  }),
  async handler({ broker: { db }, principal }, { before, limit }) {
    const last = before === undefined ? await lastId(db, principal.workspaceId, "message") : before - 1;
    const first = last - RECENT + 1;
    const one = sql<string>`least(${messages.sender} collate "C", ${messages.address})`;
    const other = sql<string>`greatest(${messages.sender} collate "C", ${messages.address})`;
    const latest = sql<number>`max(${messages.id})`;
    const found = await db.orm
      .select({ one, other, latest })
      .from(messages)
      .where(and(visibleTo(principal), between(messages.id, first, last), isNotNull(messages.recipientId)))
      .groupBy(one, other)
      .orderBy(desc(latest))
      .limit(limit + 1);
    const { rows, more } = page(found, limit);
    const next = more ? rows.at(-1)?.latest : first;
    return {
      conversations: rows.map((row) => ({ between: [row.one, row.other], last_id: row.latest })),
      next: next !== undefined && next > 1 ? next : undefined,
    };
  },
});
