import { eq } from "drizzle-orm";
import { z } from "zod";
import { runs } from "../../../drizzle/runs.ts";
import { BrokerError } from "../../core/errors.ts";
import { withBoard } from "../../db/transaction.ts";
import { defineOperation } from "../operation.ts";
import { finishRun, refuseRun } from "./end-run.ts";
import { keepEnd } from "./notice.ts";
import { outcome, refusal, runnerAccess } from "./protocol.ts";
import { selectRuns, updateRun } from "./records.ts";

export const reportRun = defineOperation({
  name: "report_run",
  description:
    "For a runner: reports that a run started, could not start, or ended. Repeating a report changes nothing.",
  access: runnerAccess,
  input: z.object({
    ticket: z.uuid(),
    pid: z.int32().positive().optional(),
    refusal: refusal.optional(),
    outcome: outcome.optional(),
  }),
  output: z.object({}),
  handler: ({ broker, principal }, { ticket, pid, refusal, outcome }) =>
    withBoard(broker.db, principal.workspaceId, async (tx) => {
      let [run] = await selectRuns(tx, eq(runs.ticket, ticket), eq(runs.userId, principal.userId));
      if (!run) throw new BrokerError("not_found", "No run of yours has this ticket. Drop the report.");
      if (run.status === "starting") {
        if (refusal) await refuseRun(broker, tx, run, refusal);
        else if (pid) run = await updateRun(tx, run, { pid, status: "running" });
      }
      if (outcome && !refusal && !run.outcome && !run.refusal) {
        const result = outcome.result ? keepEnd(outcome.result, broker.config.maxMessageLength) : undefined;
        const cost_usd = outcome.cost_usd && Number(outcome.cost_usd.toFixed(6));
        await finishRun(broker, tx, run, { ...outcome, result, cost_usd, stderr: outcome.stderr || undefined });
      }
      return {};
    }),
});
