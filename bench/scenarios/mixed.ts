import { startBroker } from "../harness/broker.ts";
import { sending } from "../harness/contenders.ts";
import { behindProxy } from "../harness/distant-postgres.ts";
import { type Figures, median, runFor, type Step } from "../harness/measure.ts";
import { printFigures, printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

const SENDERS = 32;
const WORKERS = 4;

export default async function mixed(stage: Stage) {
  const broker = await startBroker(await behindProxy(stage, { delayMs: 1 }));
  const sends: Step[] = [];
  for (let n = 0; n < SENDERS; n++) {
    sends.push(sending(await broker.agent(`from-${n}`, "mcp-2026"), await broker.agent(`to-${n}`, "mcp-2026")));
  }

  // Each of the three calls sends or withdraws a notice, and so needs the same lock as the sends.
  const cycles: Step[] = [];
  for (let n = 0; n < WORKERS; n++) {
    const [lead, worker] = [await broker.agent(`lead-${n}`, "mcp-2026"), await broker.agent(`worker-${n}`, "mcp-2026")];
    cycles.push(async () => {
      await lead.call("create_task", { title: "Review", assignee: worker.name });
      const { task } = await worker.call<{ task: { id: number } }>("claim_task");
      await worker.call("update_task", { task_id: task.id, status: "completed", result: "Fine" });
    });
  }

  const { warmUpSeconds, roundSeconds, rounds } = stage.pace;
  await runFor(warmUpSeconds, [...sends, ...cycles]);
  const all: { share: number; figures: Record<string, Figures> }[] = [];
  for (let round = 0; round < rounds; round++) {
    const [alone, tasksAlone] = [await runFor(roundSeconds, sends), await runFor(roundSeconds, cycles)];
    const [beside, tasks] = await Promise.all([runFor(roundSeconds, sends), runFor(roundSeconds, cycles)]);
    const figures = {
      "sends alone": alone,
      "sends beside tasks": beside,
      "tasks alone": tasksAlone,
      "tasks beside sends": tasks,
    };
    all.push({ share: beside.perSecond / alone.perSecond, figures });
  }

  const share = median(all.map((round) => round.share));
  const title = `${SENDERS} senders and ${WORKERS} workers that each get, claim and complete tasks, with Postgres 1 ms away`;
  printFigures(title, all.find((round) => round.share === share)?.figures ?? {});
  printTarget("sends beside tasks over sends alone", share, { atLeast: 0.5 });
}
