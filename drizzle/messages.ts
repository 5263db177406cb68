import { sql } from "drizzle-orm";
import { boolean, index, integer, pgEnum, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { counted, time } from "./columns.ts";

// These two tables have no foreign keys: each would lock a shared row on every send.

export const messages = pgTable(
  "messages",
  {
    workspaceId: integer().notNull(),
    id: counted().notNull(),
    /** Null for the broker's notices. */
    senderId: integer(),
    senderUserId: integer(),
    /** `sender`, `owner` and `address` are the names shown as `from`, `owner` and `to`. */
    sender: text().notNull(),
    owner: text().notNull(),
    address: text().notNull(),
    direct: boolean().notNull(),
    recipientId: integer(),
    recipientUserId: integer(),
    /** The name this message waits for, until someone registers it or the hold ends. */
    heldFor: text(),
    channelId: integer(),
    content: text().notNull(),
    /** The content without case, for search. Null for ASCII, which Postgres folds alike in every locale. */
    folded: text(),
    /** Characters it takes in a result, so that a poll marks as shown only what fits. */
    size: integer().notNull(),
    type: text(),
    replyTo: counted(),
    /** The first message of the thread that this one answers. */
    threadId: counted(),
    sentAt: time().notNull(),
    expiresAt: time(),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.id] }),
    index("messages_channel").on(t.channelId, t.id).where(sql`${t.channelId} is not null`),
    // Partial only so that a query must name the time to get it, and no plan takes it for a lookup by id.
    index("messages_age").on(t.workspaceId, t.sentAt, t.id).where(sql`${t.sentAt} is not null`),
    index("messages_group").on(t.workspaceId, t.id).where(sql`not ${t.direct}`),
    index("messages_from").on(t.senderUserId, t.id).where(sql`${t.direct} and ${t.senderUserId} is not null`),
    index("messages_to").on(t.recipientUserId, t.id).where(sql`${t.recipientUserId} is not null`),
    index("messages_pair").on(t.recipientId, t.senderId, t.id).where(sql`${t.recipientId} is not null`),
    index("messages_thread").on(t.workspaceId, t.threadId, t.id).where(sql`${t.threadId} is not null`),
    index("messages_held").on(t.workspaceId, t.heldFor).where(sql`${t.heldFor} is not null`),
  ],
);

/** In the order a poll prefers them. The first two are unread. */
export const deliveryState = pgEnum("delivery_state", ["waiting", "seen", "acked", "expired"]);

export const inbox = pgTable(
  "inbox",
  {
    workspaceId: integer().notNull(),
    messageId: counted().notNull(),
    agentId: integer().notNull(),
    state: deliveryState().notNull().default("waiting"),
    direct: boolean().notNull(),
    /** Whether it is worth a model turn in an idle window. */
    wakes: boolean().notNull(),
    expiresAt: time(),
    /** What a notice is about, so that it can be withdrawn when that no longer holds. */
    topic: text(),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.messageId, t.agentId] }),
    index("inbox_unread")
      .on(t.agentId, t.state, t.direct.desc().nullsFirst(), t.messageId, t.expiresAt)
      .where(sql`${t.state} in ('waiting', 'seen')`),
    index("inbox_expiring")
      .on(t.expiresAt)
      .where(sql`${t.state} in ('waiting', 'seen') and ${t.expiresAt} is not null`),
    index("inbox_topic")
      .on(t.topic, t.workspaceId)
      .where(sql`${t.state} in ('waiting', 'seen') and ${t.topic} is not null`),
  ],
);
