import assert from "node:assert/strict";
import { seedBoard } from "../harness/board.ts";
import { startBroker } from "../harness/broker.ts";
import { median, type Step, timed } from "../harness/measure.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

type Claimed = { task: { id: number } };

/** A board that grew while the broker ran, so that its plans were made when the tables were empty. */
async function boardOf(stage: Stage, tasks: number) {
  const broker = await startBroker(stage);
  const { sql } = broker.database;
  const lead = await broker.agent("lead", "mcp-2026");
  const worker = await broker.agent("worker", "mcp-2026", { role: "worker" });
  const other = await broker.agent("other", "mcp-2026");
  const create = () => lead.call<Claimed>("create_task", { title: "Review", assignee: "role:worker", priority: "low" });

  /** Gives the milliseconds of the claim and the completion. */
  async function cycle() {
    const created = await create();
    return timed(async () => {
      const { task } = await worker.call<Claimed>("claim_task");
      assert.equal(task.id, created.task.id);
      await worker.call("update_task", { task_id: task.id, status: "completed", result: "Fine" });
    });
  }
  const reads: Record<string, Step> = {
    list_tasks: () => lead.call("list_tasks"),
    "list_tasks, none match": () => lead.call("list_tasks", { status: "failed" }),
    "list_tasks, all": () => lead.call("list_tasks", { status: "all", after: tasks / 2 }),
    "list_tasks by assignee": () => lead.call("list_tasks", { assignee: "lead" }),
    "list_tasks by role": () => lead.call("list_tasks", { assignee: "role:worker" }),
    "list_tasks by creator": () => lead.call("list_tasks", { created_by: "worker" }),
    register: () => other.call("register"),
    list_peers: () => lead.call("list_peers"),
    watch_task: () => lead.call("watch_task", { task_id: 1 }),
  };
  await cycle();
  for (const read of Object.values(reads)) await read();

  const [ids] = await sql`
    select (select id from agents where key = 'lead') as creator, (select id from agents where key = 'other') as other`;
  await seedBoard(sql, { tasks, creator: ids?.creator, assignees: [ids?.other] });
  return { cycle, reads, analyze: () => sql`vacuum analyze` };
}

export default async function board(stage: Stage) {
  const boards = [await boardOf(stage, 1000), await boardOf(stage, 100_000)] as const;
  const [small, large] = boards;

  for (const statistics of ["stale", "fresh"]) {
    if (statistics === "fresh") await Promise.all(boards.map(({ analyze }) => analyze()));
    const rounds = stage.quick ? 100 : 1000;
    const medians = async (onSmall: () => Promise<number>, onLarge: () => Promise<number>) => {
      const times: [number[], number[]] = [[], []];
      for (let round = 0; round < rounds; round++) {
        times[0].push(await onSmall());
        times[1].push(await onLarge());
      }
      return times.map((all) => median(all.slice(rounds / 2))) as [number, number];
    };
    const rows: Record<string, [number, number]> = { "claim and complete": await medians(small.cycle, large.cycle) };
    for (const name of Object.keys(small.reads)) {
      const timeOn =
        ({ reads }: typeof small) =>
        () =>
          timed(reads[name] as Step);
      rows[name] = await medians(timeOn(small), timeOn(large));
    }

    console.log(`\nMedian ms on boards of two sizes, with ${statistics} statistics in Postgres`);
    const shown = Object.entries(rows).map(([name, [a, b]]) => [
      name,
      { "1,000": +a.toFixed(2), "100,000": +b.toFixed(2) },
    ]);
    console.table(Object.fromEntries(shown));
    for (const [name, [a, b]] of Object.entries(rows)) printTarget(`${name}, large over small`, b / a, { atMost: 1.5 });
  }
}
