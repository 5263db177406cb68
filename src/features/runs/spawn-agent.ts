import { z } from "zod";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { withBoard } from "../../db/transaction.ts";
import { once } from "../agents/idempotency.ts";
import { defineOperation } from "../operation.ts";
import { refuseIfPaused } from "../oversight/paused.ts";
import { windowOf } from "../windows/directory.ts";
import { beginRun, nameForRun } from "./begin-run.ts";
import { chooseOffer } from "./choose-offer.ts";
import { awaitRun, instancesOf, liveRuns } from "./records.ts";
import { connectedRunners } from "./runners.ts";
import { START_SECONDS } from "./sweep-runs.ts";

export const spawnAgent = defineOperation({
  name: "spawn_agent",
  description:
    "Start a new agent from a profile, on a runner. Returns once it has started. When it ends, its result and cost come to your inbox as a run message: wait with poll_messages.",
  tool: { openWorld: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({
    profile: field.text(200),
    task: field.longText.min(1).describe("All it needs to know: it sees none of your context"),
    cwd: field.text(4096).optional().describe("Folder on the runner's machine"),
    runner: field.text(200).optional(),
    idempotency_key: field.idempotencyKey,
  }),
  output: z.object({
    name: z.string(),
    pid: z.int(),
    runner: z.string(),
    run_id: field.id,
    status: z.literal("spawned"),
    duplicate: z.literal(true).optional(),
  }),
  async handler(call, args) {
    const { broker, principal, agent } = call;
    const { workspaceId } = principal;
    if (principal.isRun) {
      throw new BrokerError("forbidden", "A spawned agent cannot start others. Ask the agent that started you.");
    }

    const { run_id, duplicate } = await withBoard(broker.db, workspaceId, (tx) => {
      const at = broker.clock.now();
      return once(tx, { agentId: agent.id, operation: "spawn_agent", args, at }, async () => {
        await refuseIfPaused(tx, agent.id);
        const { runner, offer } = chooseOffer(await connectedRunners(tx, workspaceId, at), principal, args);
        const live = await liveRuns(tx, workspaceId);
        const running = instancesOf(live, runner.id, offer.name).map(({ name }) => name);
        if (running.length >= offer.max_instances) {
          const message = `${offer.name} is at its max_instances, running as ${running.join(", ")}. Send it a message, wait for it to end, or stop it.`;
          throw new BrokerError("agent_already_running", message, { running });
        }
        const name = await nameForRun(tx, runner, offer, live);
        const window = runner.userId === agent.userId ? await windowOf(tx, agent.id) : undefined;
        const windowFolder = window?.machine === runner.machine ? window.folder : undefined;
        const request = { name, task: args.task, cwd: args.cwd, windowFolder, onDemand: false };
        const run = await beginRun(broker, tx, { runner, offer, spawner: agent, ...request });
        return { run_id: run.id };
      });
    });

    // A little longer than the sweep takes to give up on a runner, so that the answer is final.
    const run = await awaitRun(
      call,
      { workspaceId, id: run_id },
      START_SECONDS + 5,
      (run) => run.status !== "starting",
    );
    if (run?.refusal) throw new BrokerError(run.refusal.code, run.refusal.message);
    if (run?.pid)
      return { name: run.name, pid: run.pid, runner: run.runner, run_id, status: "spawned" as const, duplicate };
    if (run?.status !== "starting") throw new BrokerError("spawn_failed", "The runner went away. Call list_profiles.");
    const message = `Run ${run_id} is still starting. Repeat the call with the same idempotency_key, or wait for its notice.`;
    throw new BrokerError("unavailable", message, { run_id });
  },
});
