import fc from "fast-check";
import { expect, test } from "vitest";
import { useBroker } from "../support/harness.ts";
import { team, withTasks } from "./team.ts";

const broker = useBroker({ instances: 2 });
const TASKS = 40;

test("two edges that would close a cycle race on two instances, and one is refused", async () => {
  const { owner, lead } = await team(broker);
  const there = owner.on(1).as("lead");
  for (let round = 0; round < 10; round++) {
    const [a, b] = [await lead.create(), await lead.create()];
    const answers = await Promise.all([
      lead.raw("update_task", { task_id: a, depends_on: b }),
      there.raw("update_task", { task_id: b, depends_on: a }),
    ]);
    expect(answers.flatMap(({ body }) => body.error?.code ?? [])).toEqual(["dependency_cycle"]);
  }
});

test("workers and managers that race on two instances leave a board that adds up", { timeout: 60_000 }, async () => {
  const { owner, other, join, lead } = await team(broker);
  const dice = fc.sample(fc.noBias(fc.nat(1_000_000)), { seed: 3, numRuns: 1000 });
  let thrown = 0;
  const roll = (sides: number) => dice[thrown++ % dice.length] % sides;
  const someOf = (count: number) => Array.from({ length: count && roll(3) }, () => roll(count) + 1);
  for (let made = 0; made < TASKS; made++) await lead.create("x", { depends_on: someOf(made), retries: 100 });

  async function race(agent, operation, args = {}) {
    const { status, body } = await agent.raw(operation, args);
    expect([200, 409], JSON.stringify(body)).toContain(status);
    return body;
  }
  async function work(agent) {
    for (let n = 0; n < 15; n++) {
      const { task } = await race(agent, "claim_task", roll(4) ? {} : { task_id: roll(TASKS) + 1 });
      const status = ["completed", "completed", "failed", "pending", undefined][roll(5)];
      if (task) await (status ? race(agent, "update_task", { task_id: task.id, status }) : race(agent, "unregister"));
    }
  }
  async function manage(agent) {
    for (let n = 0; n < 30; n++) {
      const change = [{ depends_on: someOf(TASKS) }, { assignee: "none" }, { status: "pending" }][roll(3)];
      await race(agent, "update_task", { task_id: roll(TASKS) + 1, ...change });
    }
  }
  const workers = await Promise.all(Array.from({ length: 6 }, (_, n) => join(`w${n}`, {}, other.on(n % 2))));
  await Promise.all([...workers.map(work), manage(lead), manage(withTasks(owner.on(1).as("lead")))]);

  const { tasks, counts } = await lead.call("list_tasks", { status: "all" });
  const logs = await Promise.all(tasks.map(({ id }) => lead.events(id)));
  const completedAt = (id) => logs[id - 1].find(({ change }) => change === "completed")?.id ?? Infinity;
  expect(counts.completed).toBeGreaterThan(5);
  for (const { id, status, depends_on = [] } of tasks) {
    expect(counts[status]).toBe(tasks.filter((task) => task.status === status).length);
    expect(status === "blocked").toBe(depends_on.some((other) => tasks[other - 1].status !== "completed"));

    let holder: string | undefined;
    const lastEdit = logs[id - 1].findLast(({ change }) => change === "edited")?.id ?? 0;
    for (const event of logs[id - 1]) {
      if (event.change === "claimed") {
        expect(holder, `#${id} was held twice`).toBeUndefined();
        if (event.id > lastEdit) expect(Math.max(0, ...depends_on.map(completedAt))).toBeLessThan(event.id);
        holder = event.by;
      } else if (["completed", "failed", "retried", "lost", "released"].includes(event.change)) {
        if (event.change !== "released") expect(event.by).toBe(holder);
        holder = undefined;
      }
    }
  }

  const ordered = new Set();
  for (const _ of tasks) {
    for (const { id, depends_on = [] } of tasks) if (depends_on.every((other) => ordered.has(other))) ordered.add(id);
  }
  expect(ordered.size, "some tasks form a cycle").toBe(TASKS);
});
