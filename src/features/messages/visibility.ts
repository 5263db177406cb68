import { and, between, eq, not, or, type SQL, sql } from "drizzle-orm";
import { messages } from "../../../drizzle/messages.ts";
import { BrokerError } from "../../core/errors.ts";
import type { Queries } from "../../db/pool.ts";
import type { Principal } from "../operation.ts";

const readsAll = ({ scope, pinnedAgentId }: Pick<Principal, "scope" | "pinnedAgentId">) =>
  scope === "admin" && pinnedAgentId === null;

/** The messages that a token may read. Every read of history goes through this. */
export function visibleTo({ workspaceId, userId, scope, pinnedAgentId }: Principal): SQL | undefined {
  const inWorkspace = eq(messages.workspaceId, workspaceId);
  if (readsAll({ scope, pinnedAgentId })) return inWorkspace;
  const own =
    pinnedAgentId === null
      ? [eq(messages.senderUserId, userId), eq(messages.recipientUserId, userId)]
      : [eq(messages.senderId, pinnedAgentId), eq(messages.recipientId, pinnedAgentId)];
  return and(inWorkspace, or(not(messages.direct), ...own));
}

/** Ranges of an index each, which between them hold all that a token may read, and none of other users' direct mail. */
export const visibleRanges = (principal: Principal): (SQL | undefined)[] =>
  readsAll(principal)
    ? [undefined]
    : [
        not(messages.direct),
        and(sql`${messages.direct}`, eq(messages.senderUserId, principal.userId)),
        eq(messages.recipientUserId, principal.userId),
      ];

/** A message that the caller may not read is reported as one that does not exist. */
export async function requireMessage({ orm }: Queries, principal: Principal, id: number) {
  const { senderId, sender, recipientId, address, channelId, threadId } = messages;
  const [found] = await orm
    .select({ senderId, sender, recipientId, address, channelId, threadId })
    .from(messages)
    .where(and(visibleTo(principal), eq(messages.id, id)));
  if (!found)
    throw new BrokerError("message_not_found", `There is no message ${id}. Take an id from a poll or get_history.`);
  return { ...found, id, thread: found.threadId ?? id };
}

export type Original = Awaited<ReturnType<typeof requireMessage>>;

/** The ids in a range that a token may read, in order. */
export async function visibleIds(
  { orm }: Queries,
  principal: Principal,
  first: number,
  last: number,
): Promise<number[]> {
  const rows = await orm
    .select({ id: messages.id })
    .from(messages)
    .where(and(visibleTo(principal), between(messages.id, first, last)))
    .orderBy(messages.id);
  return rows.map((row) => row.id);
}
