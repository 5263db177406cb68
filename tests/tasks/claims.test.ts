import { expect, test, vi } from "vitest";
import { useBroker } from "../support/harness.ts";
import { team } from "./team.ts";

const broker = useBroker({ instances: 2, env: { BROKER_MAX_MESSAGE_LENGTH: "200000" } });

test("of 50 agents on two instances that claim one task, one wins and the rest are told who", async () => {
  const { lead, join, other } = await team(broker);
  const agents = await Promise.all(Array.from({ length: 50 }, (_, n) => join(`w${n}`, {}, other.on(n % 2))));
  const task_id = await lead.create();
  const answers = await Promise.all(agents.map(async (agent) => (await agent.raw("claim_task", { task_id })).body));
  const { assignee } = await lead.task(task_id);
  expect(answers.flatMap(({ task }) => task?.assignee ?? [])).toEqual([assignee]);
  const refusal = { code: "task_not_claimable", assignee, message: expect.stringContaining(`held by ${assignee}.`) };
  expect(answers.flatMap(({ error }) => error ?? [])).toMatchObject(Array(49).fill(refusal));
});

test("a claim takes the most urgent, then the oldest, that the caller may take", async () => {
  const { lead, ann } = await team(broker);
  await lead.create("bob's", { priority: "urgent", assignee: "bob" });
  await lead.create("a tester's", { priority: "urgent", assignee: "role:tester" });
  await lead.create("blocked", { priority: "urgent", depends_on: [1] });
  await lead.create("4th", { priority: "low", assignee: "ANN" });
  await lead.create("2nd");
  await lead.create("3rd", { assignee: "@ann" });
  await lead.create("1st", { priority: "high", assignee: "role:Worker" });
  const order = [];
  for (let task = await ann.claim(); task; task = await ann.claim()) {
    order.push((await ann.update(task.id, { status: "completed" })).title);
  }
  expect(order).toEqual(["1st", "2nd", "3rd", "4th"]);
  expect((await ann.fail("claim_task", { task_id: 1 })).message).toContain("is assigned to bob");
  expect((await ann.fail("claim_task", { task_id: 2 })).message).toContain("is for a tester, and you are a worker");
  expect((await ann.fail("claim_task", { task_id: 99 })).code).toBe("task_not_found");
});

test("a repeated claim gives the same task back", async () => {
  const { lead, ann } = await team(broker);
  const id = await lead.create("first", { priority: "low" });
  expect(await ann.call("claim_task")).not.toHaveProperty("resumed");
  await lead.create("second", { priority: "urgent" });
  for (const args of [{}, { task_id: id }]) {
    expect(await ann.call("claim_task", args)).toMatchObject({ task: { id, attempt: 1 }, resumed: true });
  }
});

test("a blocked task cannot be claimed, started or completed, and the refusal names what blocks it", async () => {
  const { lead, ann } = await team(broker);
  const first = await lead.create();
  const task_id = await lead.create("later", { depends_on: [first] });
  const refusal = {
    code: "task_not_claimable",
    blocked_by: [first],
    message: expect.stringContaining("blocked by #1"),
  };
  expect(await ann.fail("claim_task", { task_id })).toMatchObject(refusal);
  expect(await ann.fail("claim_task", { task_id, wait: 0.05 })).toMatchObject(refusal);
  for (const status of ["in_progress", "completed"])
    expect(await ann.refused(task_id, { status })).toMatchObject(refusal);
  expect((await lead.refused(task_id, { status: "pending" })).message).toContain("waits for #1");
});

test("a wait for one task lasts only while it is blocked", async () => {
  const { lead, ann, bob } = await team(broker);
  const first = await lead.create();
  const task_id = await lead.create("later", { depends_on: [first] });
  const waits = [ann, bob].map((agent) => agent.raw("claim_task", { task_id, wait: 50 }));
  await broker.untilOpen(2);
  await lead.update(first, { status: "completed" });
  expect((await Promise.all(waits)).map(({ status }) => status).sort()).toEqual([200, 409]);
});

test("a new task wakes one waiting worker, on whichever instance, and many tasks wake many", async () => {
  const { lead, join, other } = await team(broker);
  const crowd = await Promise.all(Array.from({ length: 20 }, (_, n) => join(`w${n}`, { role: "crew" }, other.on(1))));
  const transactions = vi.spyOn(broker.servers[1].broker.db.sql, "reserve");
  const waits = crowd.map((agent) => agent.call("claim_task", { wait: 50 }));
  await broker.untilOpen(20, 1);
  await vi.waitFor(() => expect(transactions.mock.calls.length).toBeGreaterThanOrEqual(20), 10_000);

  transactions.mockClear();
  await lead.create("for nobody here", { assignee: "role:tester" });
  const gate = await lead.create("gate", { assignee: "role:crew" });
  const { task } = await Promise.race(waits);
  await broker.untilOpen(19, 1);
  expect(transactions.mock.calls.length).toBeLessThanOrEqual(2);
  transactions.mockRestore();

  for (const { name } of crowd) await lead.create(name, { depends_on: [gate] });
  await other.as(task.assignee).call("update_task", { task_id: gate, status: "completed" });
  expect(new Set((await Promise.all(waits)).map((answer) => answer.task.id)).size).toBe(20);
});

test("a waiter that takes a task of its own passes on the one it was woken for", async () => {
  const { lead, ann, bob } = await team(broker);
  const gate = await lead.create("gate", { assignee: "me" });
  const own = await lead.create("ann's", { assignee: "ann", priority: "low", depends_on: [gate] });
  const shared = await lead.create("shared", { assignee: "role:worker", depends_on: [gate] });
  const anns = ann.call("claim_task", { wait: 50 });
  await broker.untilOpen(1);
  const bobs = bob.call("claim_task", { wait: 50 });
  await broker.untilOpen(2);
  await lead.update(own, { priority: "urgent" });
  await lead.update(gate, { status: "completed" });
  expect([(await anns).task.id, (await bobs).task.id]).toEqual([own, shared]);
});

test("a waiter that hung up claims nothing, and one whose role changes takes that role's task", async () => {
  const { lead, ann, bob } = await team(broker);
  const hangUp = new AbortController();
  const gone = ann.call("claim_task", { wait: 50 }, { signal: hangUp.signal }).catch(() => {});
  const waiting = bob.call("claim_task", { wait: 50 });
  await broker.untilOpen(2);
  hangUp.abort();
  await Promise.all([gone, broker.untilOpen(1)]);
  const anns = await lead.create("ann's", { assignee: "ann" });
  const id = await lead.create("a tester's", { assignee: "role:tester" });
  await bob.call("register", { role: "tester" });
  expect((await waiting).task.id).toBe(id);
  expect((await lead.task(anns)).status).toBe("pending");
});

test("a pause ends waits and refuses claims, but a holder may still finish", async () => {
  const { admin, lead, ann, bob } = await team(broker);
  const held = await lead.create();
  await ann.claim();
  const waiting = bob.fail("claim_task", { wait: 50 });
  await broker.untilOpen(1);
  await admin.call("pause");
  expect((await waiting).code).toBe("paused");
  const id = await lead.create();
  for (const status of ["in_progress", "completed"]) expect((await bob.refused(id, { status })).code).toBe("paused");
  await ann.update(held, { status: "completed" });
  await admin.call("resume");
  expect((await bob.claim()).id).toBe(id);
});

test("a pause ends a wait for a blocked task, and a reset ends a watch", async () => {
  const { admin, name, other, lead, ann } = await team(broker);
  const task_id = await lead.create("second", { depends_on: [await lead.create()] });
  const claiming = ann.fail("claim_task", { task_id, wait: 50 });
  const watching = other.fail("watch_task", { task_id, wait: 50 });
  await broker.untilOpen(2);
  await admin.call("pause");
  expect((await claiming).code).toBe("paused");
  await admin.call("reset", { confirm: name });
  expect((await watching).code).toBe("task_not_found");
});

test("inputs that do not all fit are cut, and the result says so", async () => {
  const { lead, ann } = await team(broker);
  const depends_on = [];
  for (let n = 0; n < 12; n++) {
    depends_on.push(await lead.create());
    await lead.update(depends_on[n], { status: "completed", result: "语".repeat(15_000) });
  }
  await lead.create("summary", { depends_on });
  expect(await ann.call("claim_task")).toMatchObject({ inputs: [{ id: 1, by: "lead" }, { id: 2 }], more: true });
});

test("an input that fills the result alone comes whole, and the result says that there are more", async () => {
  const { lead, ann } = await team(broker);
  const result = "x".repeat(200_000);
  const depends_on = [await lead.create(), await lead.create()];
  for (const id of depends_on) await lead.update(id, { status: "completed", result });
  await lead.create("summary", { depends_on });
  expect(await ann.call("claim_task")).toMatchObject({ inputs: [{ id: 1, result }], more: true });
});
