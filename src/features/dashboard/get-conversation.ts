import { and, desc, eq, isNull, lt, sql } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import { messages } from "../../../drizzle/messages.ts";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import { containing, pastMessage, readHistory } from "../messages/history.ts";
import { defineOperation } from "../operation.ts";

/** A name passes on once its agent is pruned. The conversation goes back through this many of its bearers. */
const BEARERS = 4;

export const getConversation = defineOperation({
  name: "get_conversation",
  description: "Reads the direct messages between two names, as far as you may: the newest, oldest first.",
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({
    one: field.peer.describe("An agent, user:NAME or broker"),
    other: field.peer,
    search: field.text(1000).optional().describe("A substring"),
    before_seq: field.id.optional().describe("Only ids below this"),
    limit: field.count(50),
  }),
  output: z.object({ messages: z.array(pastMessage), more: z.boolean() }),
  keep: "last",
  async handler({ broker, principal }, { one, other, search, before_seq, limit }) {
    const { orm } = broker.db;
    async function bearersOf(name: string): Promise<(number | null)[]> {
      if (keyOf(name) === "broker") return [null];
      const found = await orm
        .select({ id: agents.id })
        .from(agents)
        .where(
          and(eq(agents.workspaceId, principal.workspaceId), sql`lower(${agents.name} collate "C") = ${keyOf(name)}`),
        )
        .orderBy(desc(agents.id))
        .limit(BEARERS);
      return found.map(({ id }) => id);
    }
    const direction = (from: number | null, to: number | null) =>
      to === null
        ? []
        : [and(eq(messages.recipientId, to), from ? eq(messages.senderId, from) : isNull(messages.senderId))];
    const [ones, others] = await Promise.all([bearersOf(one), bearersOf(other)]);
    const ranges = ones.flatMap((a) => others.flatMap((b) => [...direction(a, b), ...direction(b, a)]));
    if (ranges.length === 0) return { messages: [], more: false };

    const where = and(search ? containing(search) : undefined, before_seq ? lt(messages.id, before_seq) : undefined);
    const selection = { where, ranges, scans: !!search, order: desc(messages.id), limit };
    const newest = await readHistory(broker, principal, selection);
    return { messages: newest.messages.reverse(), more: newest.more };
  },
});
