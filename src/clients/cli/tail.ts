import { setTimeout as sleep } from "node:timers/promises";
import { isPassing } from "../sdk/call-error.ts";
import { formatMessage, type Message } from "./format.ts";
import { clientFor } from "./session.ts";
import { type Common, remark, show } from "./terminal.ts";

const RETRY_MS = 1000;

export async function tail(options: Common & { last: number; after?: number; channel?: string }) {
  const { channel, last } = options;
  const client = clientFor(options);
  let after = options.after ?? 0;
  async function showAll(messages: Message[]) {
    for (const message of messages) await show(options, message, () => formatMessage(message));
    after = messages.at(-1)?.id ?? after;
  }

  async function readOn() {
    const { messages, more } = await client.call("list_messages", { after, channel });
    await showAll(messages);
    return more;
  }

  // The first call is not retried: a wrong address should be an error, not a silent wait.
  if (options.after === undefined) {
    const { messages } = await client.call("get_history", { channel, limit: last || 1 });
    await showAll(last ? messages : []);
    after = messages.at(-1)?.id ?? 0;
  } else await readOn();

  let away = false;
  function onDisconnect() {
    if (!away) remark("Lost the broker. Trying again; nothing will be missed.");
    away = true;
  }

  // Events only say when to look. What is shown is read by id, so a lost event loses no message.
  for await (const { kind, id } of client.events({ onDisconnect })) {
    let behind = kind === "resync" || (kind === "message" && Number(id) > after);
    while (behind) {
      behind = await readOn().catch((error) => (isPassing(error) ? sleep(RETRY_MS, true) : Promise.reject(error)));
    }
    if (away) remark("Following again.");
    away = false;
  }
}
