import { linkTo } from "../../route.ts";
import { call, myAddress } from "../../session.ts";

/** Which messages are shown: a channel's, those between two names, one message's thread, the unread, or else all. */
export interface Place {
  channel?: string | undefined;
  one?: string | undefined;
  other?: string | undefined;
  thread?: string | undefined;
  inbox?: string | undefined;
}

export const placeOf = ({ channel, one, other, thread, inbox }: Place): Place => ({
  channel,
  one,
  other,
  thread,
  inbox,
});

/** The same link, whichever name comes first. */
export function linkToPair(names: string[]) {
  const [one, other] = names.toSorted();
  return linkTo("messages", { one, other });
}

export const pairTitle = (names: string[]) =>
  names.includes(myAddress())
    ? `You and ${names.find((name) => name !== myAddress()) ?? "yourself"}`
    : names.join(" and ");

export function titleOf({ channel, one, other, thread, inbox }: Place) {
  if (one && other) return pairTitle([one, other]);
  if (thread) return `Thread of message ${thread}`;
  return channel ?? (inbox ? "Your inbox" : "All messages");
}

/** Where a message written here most likely goes. */
export function addressFor({ channel, one, other }: Place) {
  const peer = one === myAddress() ? other : other === myAddress() ? one : undefined;
  return channel ?? (peer === "broker" ? undefined : peer);
}

/** A page of messages, newest first. */
export async function readMessages({ channel, one, other, thread, inbox }: Place, search: string, before_seq?: number) {
  if (inbox) return { items: (await call("poll_messages", { as: "me", limit: 200 })).messages.reverse() };
  const { messages, more } = await (one && other
    ? call("get_conversation", { one, other, search, before_seq })
    : call("get_history", { channel, thread: thread ? Number(thread) : undefined, search, before_seq }));
  return { next: more && messages[0]?.id, items: messages.reverse() };
}
