import { and, desc, eq, isNull, lt, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { messages } from "../../../drizzle/messages.ts";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import { agentByName, agentNotFound } from "../agents/directory.ts";
import type { Broker } from "../broker.ts";
import { requireChannel } from "../channels/directory.ts";
import { type Agent, defineOperation, type Principal } from "../operation.ts";
import { containing, pastMessage, readHistory } from "./history.ts";
import { requireMessage, visibleRanges } from "./visibility.ts";

/** Direct messages between a name and the caller: its agent or, without one, any of its user's. */
async function withPeer(broker: Broker, principal: Principal, agent: Agent | undefined, name: string) {
  const fromMe = agent ? eq(messages.senderId, agent.id) : eq(messages.senderUserId, principal.userId);
  const toMe = agent ? eq(messages.recipientId, agent.id) : eq(messages.recipientUserId, principal.userId);
  if (keyOf(name) === "broker") return [and(toMe, isNull(messages.senderId))];

  const peer = await agentByName(broker, principal.workspaceId, name);
  if (peer) return [and(fromMe, eq(messages.recipientId, peer.id)), and(toMe, eq(messages.senderId, peer.id))];

  // The name is nobody's now, but mail may be held for it, or have been exchanged before it was pruned.
  const is = (column: typeof messages.sender | typeof messages.address) =>
    sql`lower(${column} collate "C") = ${keyOf(name)}`;
  const byName = and(eq(messages.direct, true), or(and(fromMe, is(messages.address)), and(toMe, is(messages.sender))));
  const any = await readHistory(broker, principal, { where: byName, order: desc(messages.id), limit: 1 });
  if (any.messages.length === 0) throw await agentNotFound(broker.db, principal.workspaceId, name);
  return visibleRanges(principal).map((range) => and(range, byName));
}

export const getHistory = defineOperation({
  name: "get_history",
  description: "Read past messages: the newest that match, oldest first. Changes no inbox.",
  tool: { readOnly: true },
  access: { scope: "read", agent: "optional", pinned: true },
  input: z.object({
    peer: field.peer.optional().describe("Direct mail between you and this name"),
    channel: field.channel.optional(),
    thread: field.id.optional().describe("Id of any message in it"),
    search: field.text(1000).optional().describe("A substring"),
    before_seq: field.id.optional().describe("Only ids below this"),
    limit: field.count(50).describe("50, up to 200"),
  }),
  output: z.object({ messages: z.array(pastMessage), more: z.boolean() }),
  keep: "last",
  async handler({ broker, principal, agent }, { peer, channel, thread, search, before_seq, limit }) {
    // A message must be in one range of each of these. The first is the narrowest, and is the one to read along.
    const demands: (SQL | undefined)[][] = [];
    if (thread !== undefined) {
      const root = (await requireMessage(broker.db, principal, thread)).thread;
      demands.push([eq(messages.id, root), eq(messages.threadId, root)]);
    }
    if (peer) demands.push(await withPeer(broker, principal, agent, peer));
    if (channel) {
      const { id } = await requireChannel(broker, principal.workspaceId, channel);
      demands.push([eq(messages.channelId, id)]);
    }
    const [ranges, ...others] = demands;
    const where = and(
      ...others.map((other) => or(...other)),
      search ? containing(search) : undefined,
      before_seq ? lt(messages.id, before_seq) : undefined,
    );

    const newest = await readHistory(broker, principal, {
      where,
      ranges,
      scans: !!search,
      order: desc(messages.id),
      limit,
    });
    return { messages: newest.messages.reverse(), more: newest.more };
  },
});
