import assert from "node:assert/strict";
import { startBroker } from "../harness/broker.ts";
import { median, timed } from "../harness/measure.ts";
import type { Stage } from "../harness/stage.ts";

const SIZE = 1000;

type Answer = { task: { id: number; status: string }; unblocked?: number[]; inputs?: unknown[] };

export default async function dependencies(stage: Stage) {
  const broker = await startBroker(stage);
  const lead = await broker.agent("lead", "mcp-2026");
  const worker = await broker.agent("worker", "mcp-2026", { role: "worker" });
  const create = async (depends_on: number[]) =>
    (await lead.call<Answer>("create_task", { title: "Step", assignee: "role:worker", depends_on })).task.id;
  const complete = (task_id: number) =>
    worker.call<Answer>("update_task", { task_id, status: "completed", result: "ok" });
  const ms: Record<string, number> = {};

  const chain: number[] = [];
  for (let n = 0; n < SIZE; n++) chain.push(await create(chain.slice(-1)));
  ms["refuse a cycle through the whole chain"] = await timed(() =>
    assert.rejects(lead.call("update_task", { task_id: chain[0], depends_on: chain.slice(-1) }), /dependency_cycle/),
  );
  const links: number[] = [];
  for (const [n, id] of chain.entries()) {
    links.push(
      await timed(async () => assert.deepEqual((await complete(id)).unblocked ?? [], chain.slice(n + 1, n + 2))),
    );
  }
  ms["complete a link of the chain (median)"] = median(links);

  const root = await create([]);
  const dependents: number[] = [];
  for (let n = 0; n < SIZE; n++) dependents.push(await create([root]));
  const last = await create(dependents);
  ms["unblock all the dependents of one task"] = await timed(async () =>
    assert.deepEqual((await complete(root)).unblocked, dependents),
  );
  const parts: number[] = [];
  for (const id of dependents) parts.push(await timed(() => complete(id)));
  ms["complete one of a task's many dependencies (median)"] = median(parts);
  ms["claim that task, with its inputs"] = await timed(async () => {
    const { task, inputs } = await worker.call<Answer>("claim_task");
    assert(task.id === last && inputs?.length);
  });

  console.log(`\nA chain ${SIZE} deep, a task with ${SIZE} dependents, and one with ${SIZE} dependencies`);
  console.table(Object.fromEntries(Object.entries(ms).map(([what, time]) => [what, { ms: +time.toFixed(1) }])));
}
