import { z } from "zod";
import * as field from "../../core/fields.ts";
import { unlessEmpty } from "../../core/results.ts";
import { runErrand } from "../inbox/mailroom.ts";
import { defineOperation } from "../operation.ts";

export function unknownIds(asked: number[] = [], acked: number[] = []) {
  const known = new Set(acked);
  return unlessEmpty([...new Set(asked)].filter((id) => !known.has(id)));
}

export const ackMessage = defineOperation({
  name: "ack_message",
  description: "Acknowledge messages you have dealt with, so that they stop coming back.",
  tool: { idempotent: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({ message_id: field.ids }),
  output: z.object({
    acked: z.array(field.id),
    unknown_ids: z.array(field.id).optional().describe("Ids that were never in this inbox"),
    unread_count: z.int(),
  }),
  async handler({ broker, agent }, { message_id: ids }) {
    const { acked, unread } = await runErrand(broker, agent, { ack: [...new Set(ids)] });
    return { acked, unknown_ids: unknownIds(ids, acked), unread_count: unread };
  },
});
