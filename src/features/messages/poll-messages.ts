import { z } from "zod";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import { present } from "../../core/results.ts";
import { requireChannel } from "../channels/directory.ts";
import { message } from "../inbox/letter.ts";
import { runErrand } from "../inbox/mailroom.ts";
import { onMail } from "../inbox/waiters.ts";
import { defineOperation } from "../operation.ts";
import { unknownIds } from "./ack-message.ts";

const HINT = "Pass these ids in ack on your next poll, or reply with reply_to. Until then they come back.";

export const pollMessages = defineOperation({
  name: "poll_messages",
  description:
    "Read your unread messages. Reading consumes nothing: each comes back until you pass its id in ack or reply to it.",
  tool: { idempotent: true, alwaysLoad: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({
    ack: field.ids.optional().describe("Ids you have dealt with"),
    wait: field.wait.describe("Seconds to wait for mail, up to 50"),
    limit: field.count(20).describe("20, up to 200"),
    channel: field.channel.optional(),
    from: field.peer.optional(),
    type: field.text(64).optional(),
    since: field.id.optional().describe("Hide messages already shown, up to this id"),
  }),
  output: z.object({
    messages: z.array(message.extend({ redelivered: z.boolean().optional() })),
    unread_count: z.int(),
    unknown_ids: z.array(field.id).optional().describe("Ids in `ack` that were never in this inbox"),
    more: z.boolean().optional(),
    hint: z.string().optional(),
  }),
  async handler({ broker, agent, wait }, { ack, limit, since, type, ...args }) {
    const channel = args.channel ? await requireChannel(broker, agent.workspaceId, args.channel) : undefined;
    const from = args.from && keyOf(args.from);
    const look = { limit, since, type, from, channelId: channel?.id, reserved: ack && JSON.stringify(ack).length };

    let acked: number[] | undefined;
    const { shown, unread } = await wait(args.wait, {
      on: (wake) => onMail(broker, agent, wake),
      async look() {
        const outcome = await runErrand(broker, agent, { ack: acked ? undefined : ack, look });
        acked ??= outcome.acked;
        return outcome;
      },
      done: (outcome) => outcome.shown.length > 0,
    });
    return {
      messages: shown.map(({ agent_id: _agent, more: _more, ...row }) => present(row)),
      unread_count: unread,
      unknown_ids: unknownIds(ack, acked),
      more: shown[0]?.more || undefined,
      hint: shown.length > 0 ? HINT : undefined,
    };
  },
});
