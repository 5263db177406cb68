// The broker, with handlers that answer at once: what the hot calls would cost if the database cost nothing.
import { readConfig } from "../../src/core/config.ts";
import { operationNamed } from "../../src/features/index.ts";
import { startServer } from "../../src/server.ts";
import { content } from "../harness/contenders.ts";

const message = { id: 1, from: "sender", owner: "sender", to: "reader", content, sent_at: new Date().toISOString() };
const answers = {
  send_message: { message_id: 1, delivered_to: ["reader"], recipient_count: 1, unread_count: 0 },
  poll_messages: { messages: [message], unread_count: 1 },
  ack_message: { acked: [1], unread_count: 0 },
};

for (const [name, operation] of operationNamed) {
  if (name in answers) operation.handler = async () => ({ ...answers[name as keyof typeof answers] });
}
await startServer({ ...readConfig(process.env), databaseUrl: process.env.DATABASE_URL ?? "" });
