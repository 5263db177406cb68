import { sql } from "drizzle-orm";
import { z } from "zod";
import { state } from "../../../drizzle/state.ts";
import { later, SECOND } from "../../core/clock.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { only } from "../../db/pool.ts";
import { withBoard } from "../../db/transaction.ts";
import { defineOperation } from "../operation.ts";
import { readEntries, stateKey } from "./entries.ts";

export const setState = defineOperation({
  name: "set_state",
  description: "Write or delete a value that all agents share. With if_version, only if nobody changed it meanwhile.",
  tool: { destructive: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({
    key: stateKey,
    value: z
      .string()
      .meta({ long: true, anyValue: true } satisfies field.ReadingHints)
      .optional(),
    if_version: field.id.optional().describe("0: must be new"),
    ttl_seconds: field.seconds.optional(),
    delete: z.boolean().optional(),
  }),
  output: z.object({ key: z.string(), version: z.int() }),
  async handler({ broker, agent }, { key, value, if_version, ttl_seconds, delete: deleting }) {
    if (deleting ? !!value : value === undefined) {
      throw new BrokerError("validation_error", 'Give either "value" or "delete": true.');
    }
    const { workspaceId } = agent;
    return withBoard(broker.db, workspaceId, async (tx) => {
      const now = broker.clock.now();
      if (if_version !== undefined) {
        const [current] = await readEntries(tx, workspaceId, { from: key, to: key }, now);
        if (if_version !== (current?.version ?? 0)) {
          const found = current ? `is at version ${current.version}` : "does not exist (version 0)";
          const advice = "Redo your change on what is there now, and pass that version.";
          throw new BrokerError("version_conflict", `The key ${found}, not ${if_version}. ${advice}`, { current });
        }
      }

      const change = {
        value: deleting ? null : value,
        expiresAt: ttl_seconds && !deleting ? later(now, ttl_seconds * SECOND) : null,
        updatedBy: agent.name,
        updatedAt: now,
      };
      const rows = await tx.orm
        .insert(state)
        .values({ workspaceId, key, version: 1, ...change })
        .onConflictDoUpdate({
          target: [state.workspaceId, state.key],
          set: { ...change, version: sql`state.version + 1` },
        })
        .returning({ key: state.key, version: state.version });
      tx.hint({ kind: "state", workspace: workspaceId });
      return only(rows);
    });
  },
});
