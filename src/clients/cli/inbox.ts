import { formatMessage } from "./format.ts";
import { actingClient } from "./session.ts";
import { type Common, remark, show } from "./terminal.ts";

export async function inbox(options: Common & { ack?: boolean; wait?: number; limit?: number }) {
  const client = actingClient(options);
  const polled = await client.call("poll_messages", { wait: options.wait, limit: options.limit });
  const { messages, unread_count: unread } = polled;
  // Acknowledged only once written, so that a broken pipe loses nothing.
  await show(options, polled, () => messages.map(formatMessage).join("\n") || "No unread messages.");
  if (messages.length === 0) return;
  if (options.ack) await client.call("ack_message", { message_id: messages.map(({ id }) => id) });

  if (options.json) return;
  if (unread > messages.length) remark(`${unread - messages.length} more unread.`);
  if (!options.ack) remark("These stay unread until you answer with send --reply-to, or run inbox --ack.");
}
