import { desc, eq, lt } from "drizzle-orm";
import { z } from "zod";
import { runStatuses, runs } from "../../../drizzle/runs.ts";
import * as field from "../../core/fields.ts";
import { page, present } from "../../core/results.ts";
import { defineOperation } from "../operation.ts";
import { outcome } from "./protocol.ts";
import { selectRuns } from "./records.ts";

/** Characters of a task that a listing shows. */
const TASK_SHOWN = 500;

export const listRuns = defineOperation({
  name: "list_runs",
  description: "Lists runs, newest first: those you started or your runners ran, or all of them for an admin.",
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({ limit: field.count(50), before: field.id.optional().describe("A run's id") }),
  output: z.object({
    runs: z.array(
      outcome.extend({
        id: field.id,
        name: z.string().describe("The agent's name"),
        profile: z.string(),
        runner: z.string(),
        spawned_by: z.string(),
        task: z.string().describe(`Its first ${TASK_SHOWN} characters`),
        status: z.enum(runStatuses),
        pid: z.int().optional(),
        error: z.string().optional().describe("Why it did not start"),
        late: z.literal(true).optional(),
        started_at: field.time,
        ended_at: field.time.optional(),
      }),
    ),
    more: z.boolean(),
  }),
  async handler({ broker, principal: { workspaceId, userId, scope } }, { limit, before }) {
    // One read along an index for each way that a run can be the caller's, where `or` would read everyone's runs.
    const ways =
      scope === "admin"
        ? [eq(runs.workspaceId, workspaceId)]
        : [eq(runs.userId, userId), eq(runs.spawnerUserId, userId)];
    const lists = await Promise.all(
      ways.map((way) =>
        selectRuns(broker.db, way, before ? lt(runs.id, before) : undefined)
          .orderBy(desc(runs.id))
          .limit(limit + 1),
      ),
    );
    const found = [...new Map(lists.flat().map((run) => [run.id, run])).values()].sort((a, b) => b.id - a.id);
    const { rows, more } = page(found, limit);
    const shown = rows.map(({ id, name, profile, runner, status, pid, ...run }) => ({
      ...run.outcome,
      ...present({ id, name, profile, runner, status, pid, started_at: run.startedAt, ended_at: run.endedAt }),
      spawned_by: run.spawnedBy,
      task: run.task.slice(0, TASK_SHOWN).toWellFormed(),
      error: run.refusal?.message,
      late: run.late || undefined,
    }));
    return { runs: shown, more };
  },
});
