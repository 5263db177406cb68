import { StartupError } from "../../core/errors.ts";
import { readStdin } from "./input.ts";
import { actingClient } from "./session.ts";
import { type Common, show } from "./terminal.ts";

interface Options extends Common {
  replyTo?: number;
  type?: string;
  ttl?: number;
  hold?: boolean;
  key?: string;
}

export async function send(to: string, words: string[], options: Options) {
  const client = actingClient(options);
  const typed = words.join(" ");
  const piped = typed === "-" || (words.length === 0 && !process.stdin.isTTY);
  const content = piped ? await readStdin() : typed;
  if (!content) throw new StartupError("There is nothing to send. Give the text after the recipient, or on stdin.");

  const { replyTo: reply_to, type, ttl: ttl_seconds, hold, key: idempotency_key } = options;
  const sent = await client.call("send_message", { to, content, reply_to, type, ttl_seconds, hold, idempotency_key });
  await show(options, sent, () => {
    const { message_id: id, delivered_to: names, recipient_count: count, offline } = sent;
    if (sent.duplicate) return `Already sent, as message ${id}.`;
    if (sent.held) return `Message ${id} is held until someone registers as ${to}.`;
    if (count === 0) return `Message ${id} is in the history, but in nobody's inbox.`;
    const whom = count > 5 ? `${count} recipients` : names.join(", ");
    return `Sent message ${id} to ${whom}.${offline && count <= 5 ? ` It waits for ${offline.join(", ")} (offline).` : ""}`;
  });
}
