import { z } from "zod";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { withBoard } from "../../db/transaction.ts";
import { defineOperation } from "../operation.ts";
import { leave } from "./leave.ts";

export const unregister = defineOperation({
  name: "unregister",
  description: "Leave. Your tasks and reservations are released; your mail is kept.",
  tool: { idempotent: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({}),
  output: z.object({ name: z.string(), released_tasks: z.array(field.id) }),
  async handler({ broker, agent }) {
    if (agent.person) throw new BrokerError("validation_error", 'A person cannot unregister. Name an agent in "as".');
    const released = await withBoard(broker.db, agent.workspaceId, (tx) => leave(broker, tx, agent, agent));
    return { name: agent.name, released_tasks: released };
  },
});
