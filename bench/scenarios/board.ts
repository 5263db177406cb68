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

type Board = Awaited<ReturnType<typeof boardOf>>;

/** The boards take turns, so that a slow spell of the machine falls on all alike. The first half warms up. */
async function medians(boards: Board[], rounds: number, measure: (board: Board) => Promise<number>) {
  const times = boards.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [n, board] of boards.entries()) times[n]?.push(await measure(board));
  }
  const [tiny = 0, small = 0, large = 0] = times.map((all) => +median(all.slice(rounds / 2)).toFixed(2));
  return { "100 tasks": tiny, "1,000 tasks": small, "100,000 tasks": large };
}

export default async function board(stage: Stage) {
  const boards = [await boardOf(stage, 100), await boardOf(stage, 1000), await boardOf(stage, 100_000)] as const;
  const rounds = stage.quick ? 60 : 600;

  for (const statistics of ["stale", "fresh"]) {
    if (statistics === "fresh") await Promise.all(boards.map(({ analyze }) => analyze()));
    const cycle = await medians([...boards], rounds, (one) => one.cycle());
    const reads: Record<string, typeof cycle> = {};
    for (const name of Object.keys(boards[0].reads)) {
      reads[name] = await medians([...boards], rounds, (one) => timed(one.reads[name] as Step));
    }

    console.log(`\nMedian ms, with ${statistics} statistics in Postgres`);
    console.table({ "claim and complete": cycle, ...reads });
    printTarget("claim and complete, 100,000 over 1,000", cycle["100,000 tasks"] / cycle["1,000 tasks"], {
      atMost: 1.5,
    });
    for (const [name, ms] of Object.entries(reads)) {
      printTarget(`${name}, 100,000 over 100`, ms["100,000 tasks"] / ms["100 tasks"], { atMost: 1.5 });
    }
  }
}
