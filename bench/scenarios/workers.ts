import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startBroker } from "../harness/broker.ts";
import { gatherCrowd } from "../harness/crowd.ts";
import { behindProxy } from "../harness/distant-postgres.ts";
import { median, timed } from "../harness/measure.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

const WORKERS = 500;
const TASKS = 20;

export default async function workers(stage: Stage) {
  // Only a claim sends Postgres these two queues side by side.
  let claims = 0;
  const onRequest = (chunk: Buffer) => {
    if (/role:peer"?,"?anyone/.test(chunk.toString("latin1"))) claims++;
  };
  const broker = await startBroker(await behindProxy(stage, { onRequest }));
  const lead = await broker.agent("lead", "mcp-2026", { role: "supervisor" });
  const crowd = await gatherCrowd(broker, WORKERS, "mcp-2026");

  const waiting = new Set<Promise<unknown>>();
  for (const worker of crowd) {
    const claim: Promise<unknown> = worker.call("claim_task", { wait: 50 }).then(() => waiting.delete(claim));
    waiting.add(claim);
  }
  for (let waited = 0; claims < WORKERS; waited += 50) {
    assert(waited < 30_000, "the proxy did not see each worker's first claim");
    await sleep(50);
  }

  claims = 0;
  const create = () => lead.call("create_task", { title: "Review", assignee: "role:peer" });
  const times: number[] = [];
  for (let n = 0; n < TASKS; n++) {
    times.push(await timed(() => Promise.all([Promise.race(waiting), create()])));
    await sleep(50);
  }
  const perTask = claims / TASKS;
  assert.equal(waiting.size, WORKERS - TASKS);

  for (let n = TASKS; n < WORKERS; n++) await create();
  await Promise.all(waiting);
  assert.equal((await lead.call<{ counts: { in_progress: number } }>("list_tasks")).counts.in_progress, WORKERS);

  console.log(`\nWith ${WORKERS} workers waiting, a new task is claimed in ${median(times).toFixed(1)} ms`);
  printTarget("claims run for one new task", perTask, { atMost: 2 });
}
