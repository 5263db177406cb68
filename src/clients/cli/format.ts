import type { Result } from "../sdk/index.ts";
import { harmless, oneLine } from "./terminal.ts";

export type Message = Omit<Result<"list_messages">["messages"][number], "state">;

/** In the machine's own time zone, as 2027-01-31 14:05. `Intl` would take longer to load than the call took. */
export function localTime(iso: string) {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

/** Only our own lines start at the margin, so no content can pose as another message. */
export const indented = (text: string) => `    ${harmless(text).trimEnd().replaceAll("\n", "\n    ")}`;

export function formatMessage({ id, from, owner, to, content, sent_at, type, reply_to }: Message) {
  const sender = from === "broker" || from.startsWith("user:") ? from : `${from} (${owner})`;
  const header = [
    `#${id}`,
    localTime(sent_at),
    `${sender} -> ${to}`,
    reply_to && `re #${reply_to}`,
    type && `[${oneLine(type)}]`,
  ];
  return `${header.filter(Boolean).join("  ")}\n${indented(content)}`;
}
