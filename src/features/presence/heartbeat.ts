import { eq } from "drizzle-orm";
import { z } from "zod";
import { agentStatuses, agents } from "../../../drizzle/agents.ts";
import * as field from "../../core/fields.ts";
import { only } from "../../db/pool.ts";
import { transaction } from "../../db/transaction.ts";
import { agentChanged } from "../agents/directory.ts";
import { countOnline } from "../agents/roster.ts";
import { defineOperation } from "../operation.ts";

export const agentStatus = z.enum(agentStatuses).meta({ aliases: { working: "busy" } } satisfies field.ReadingHints);

export const heartbeat = defineOperation({
  name: "heartbeat",
  description: "Set the status and note that peers see. Any call keeps you online.",
  tool: { idempotent: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({ status: agentStatus.optional(), note: field.text(500).optional() }),
  output: z.object({ status: z.enum(agentStatuses), online_count: z.int() }),
  async handler({ broker, agent }, args) {
    const { db } = broker;
    const thisAgent = eq(agents.id, agent.id);
    const [rows, online_count] = await Promise.all([
      db.orm.select({ status: agents.status, note: agents.note }).from(agents).where(thisAgent),
      countOnline(broker, agent.workspaceId),
    ]);
    const stored = only(rows);
    const { status = stored.status, note = stored.note } = args;
    if (status !== stored.status || note !== stored.note) {
      await transaction(db, async (tx) => {
        await tx.orm.update(agents).set(args).where(thisAgent);
        agentChanged(tx, agent);
      });
    }
    return { status, online_count };
  },
});
