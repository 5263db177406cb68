import { plural } from "../plural.ts";
import type { Result } from "../sdk/types.ts";

type Mail = NonNullable<Result<"report_window">["mail"]>;

export const prefix = "Agent Broker:";

/** Text that a peer wrote, cut short and kept to one line of plain characters, so that it reads as data. */
export const quoted = (text: string) =>
  JSON.stringify([...text.replace(/[\p{Cc}\p{Zl}\p{Zp}<>]/gu, " ")].slice(0, 200).join(""));

/** Counts and names only: this text enters a conversation as a prompt. The id keeps it from being dropped as a repeat. */
export const mailForAgent = ({ to, count, from, latest }: Mail) =>
  `${prefix} ${plural(count, "new message")} for ${to} from ${from.join(", ")} (latest #${latest}). ` +
  "Read with poll_messages, and answer with send_message if an answer is needed.";

export const toolsMayBeMissing = "If you have no such tools, ask your user to reconnect the broker in /mcp.";

export const mailForPerson = ({ count, from }: Mail) =>
  `${prefix} ${plural(count, "new message")} for you from ${from.join(", ")}. ` +
  'Read in the dashboard, or with "agent-broker inbox".';

export function briefing({ name, role, tasks, reservations, unread }: Result<"open_window">) {
  const held = tasks.map(({ id, title }) => `#${id} ${quoted(title)}`);
  return [
    `${prefix} this window is already registered as "${name}" (role ${role}), and needs no "as". Call register only to change the name or role. A subagent must register a name of its own.`,
    held.length > 0 && `Your tasks: ${held.join(", ")}.`,
    reservations.length > 0 && `Your reservations: ${reservations.map(quoted).join(", ")}.`,
    `You have ${plural(unread, "unread message")}${unread > 0 ? ": read with poll_messages" : ""}.`,
  ]
    .filter(Boolean)
    .join("\n");
}
