import { z } from "zod";
import { later, SECOND } from "../../core/clock.ts";
import * as field from "../../core/fields.ts";
import { fingerprintOf, replay } from "../agents/idempotency.ts";
import { runErrand } from "../inbox/mailroom.ts";
import { defineOperation } from "../operation.ts";
import { chosenAddress } from "./address.ts";
import { findAudience, undeliverable } from "./audience.ts";
import { requireMessage } from "./visibility.ts";

export const sendMessage = defineOperation({
  name: "send_message",
  description:
    "Send a message. It is kept until acknowledged, even for an agent that is offline. Direct and role mail wakes an idle agent; other mail only with an @name mention.",
  tool: { alwaysLoad: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({
    content: field.longText.min(1),
    to: field.text(100).optional().describe("A name, user:NAME, role:ROLE, #CHANNEL or all"),
    channel: field.channel.optional(),
    type: field.text(64).optional().describe("A short label"),
    reply_to: field.id.optional().describe("Answers and acknowledges this message; needs no to"),
    ttl_seconds: field.seconds.optional(),
    hold: z.boolean().optional().describe("Keep it for a name not yet registered"),
    idempotency_key: field.idempotencyKey.describe("Makes a retry safe"),
  }),
  output: z.object({
    message_id: field.id,
    delivered_to: z.array(z.string()).describe("50 names at most"),
    recipient_count: z.int(),
    offline: z.array(z.string()).optional(),
    held: z.boolean().optional(),
    duplicate: z.boolean().optional(),
    unread_count: z.int(),
  }),
  async handler({ broker, principal, agent }, args) {
    const { content, type, reply_to, ttl_seconds, hold, idempotency_key: key } = args;
    const address = chosenAddress(args.to, args.channel);
    const original = reply_to === undefined ? undefined : await requireMessage(broker.db, principal, reply_to);
    const audience = await findAudience(broker, agent, { address, original, hold });
    const idempotency = key === undefined ? undefined : { key, fingerprint: fingerprintOf(args) };

    const { delivery, unread } = await runErrand(broker, agent, {
      send: {
        sender: agent,
        audience,
        content,
        type,
        reply: original && { to: original.id, thread: original.thread },
        expiresAt: ttl_seconds ? later(broker.clock.now(), ttl_seconds * SECOND) : undefined,
        idempotency,
      },
    });
    if (!delivery) throw await undeliverable(broker, agent.workspaceId, audience);

    const { receipt, fingerprint } = delivery;
    const result =
      fingerprint && idempotency ? replay({ fingerprint, result: receipt }, idempotency.fingerprint) : receipt;
    return Object.assign(result, { unread_count: unread });
  },
});
