import { expect, test } from "vitest";
import { useBroker } from "../support/harness.ts";
import { team, withTasks } from "./team.ts";

const broker = useBroker();

test("arguments are read as models send them", async () => {
  const { lead } = await team(broker);
  for (let n = 0; n < 5; n++) await lead.create();
  const { task } = await lead.call("create_task", { title: "x", depends_on: "[3, 4, 3]", priority: "Medium" });
  expect(task).toMatchObject({ depends_on: [3, 4], blocked_by: [3, 4], priority: "normal" });
  expect(await lead.call("list_tasks", { limit: "5" })).toMatchObject({ tasks: { length: 5 }, more: true });
  expect(await lead.call("update_task", { task_id: "#3", status: "DONE" })).toMatchObject({ task: { id: 3 } });
  expect(await lead.task(6)).toMatchObject({ status: "blocked", blocked_by: [4] });
});

test("a refused creation stores nothing, and a repeated one stores one task", async () => {
  const { lead } = await team(broker);
  const refusal = (args) => lead.fail("create_task", { title: "x", ...args });
  expect(await refusal({ assignee: "anne" })).toMatchObject({ code: "agent_not_found", suggestions: ["ann"] });
  expect((await refusal({ depends_on: [1] })).code).toBe("task_not_found");
  expect((await refusal({ title: " " })).code).toBe("validation_error");
  expect((await refusal({ description: "x".repeat(32_001) })).code).toBe("too_large");
  const args = { title: "สวัสดี 👩‍💻 \\ '); drop table", metadata: { a: [null, "\\u0000"] }, idempotency_key: "k" };
  const { task } = await lead.call("create_task", args);
  expect(await lead.call("create_task", args)).toMatchObject({ task, duplicate: true });
  expect((await refusal({ idempotency_key: "k" })).code).toBe("idempotency_conflict");
  expect(await lead.task(1)).toMatchObject({ title: args.title, metadata: args.metadata });
  expect((await lead.call("list_tasks")).tasks).toHaveLength(1);
});

test("only the holder finishes a task, and a repeat of its finish changes nothing", async () => {
  const { lead, ann, bob } = await team(broker);
  const id = await lead.create("x", { retries: 1 });
  await ann.claim();
  for (const other of [bob, lead]) {
    expect((await other.refused(id, { status: "failed", result: "mine" })).code).toBe("not_task_holder");
  }
  await ann.update(id, { status: "failed", result: "broke" });
  await bob.update(id, { status: "completed", result: "first" });
  const before = await lead.call("watch_task", { task_id: id });
  expect(before.events.map(({ note }) => note).filter(Boolean)).toEqual(["mine", "mine", "broke"]);

  await ann.update(id, { status: "failed", result: "broke" });
  await bob.update(id, { status: "completed", result: "first" });
  expect(await lead.call("watch_task", { task_id: id })).toEqual(before);
  for (const args of [{ status: "pending" }, { status: "cancelled" }, { title: "y" }, { assignee: "ann" }]) {
    expect((await lead.refused(id, args)).code).toBe("invalid_transition");
  }
  expect((await bob.refused(id, { status: "failed" })).code).toBe("invalid_transition");
});

test("a late report that also sets metadata is refused as late, and its result is kept", async () => {
  const { lead, ann, bob } = await team(broker);
  const id = await lead.create();
  const late = { status: "completed", result: "late", metadata: { branch: "b" } };
  await ann.claim();
  expect((await bob.refused(id, { ...late, status: "in_progress" })).code).toBe("task_not_claimable");
  expect((await bob.refused(id, late)).code).toBe("not_task_holder");
  await ann.update(id, { status: "completed" });
  expect((await bob.refused(id, late)).code).toBe("not_task_holder");
  expect((await lead.events(id)).filter(({ note }) => note === "late")).toHaveLength(3);
});

test("a worker may name itself as it takes or ends a task, but takes none from another that way", async () => {
  const { lead, ann, bob } = await team(broker);
  const id = await lead.create();
  expect((await ann.refused(id, { assignee: "me" })).code).toBe("forbidden");
  await ann.update(id, { status: "in_progress", assignee: "ann" });
  expect((await bob.refused(id, { status: "in_progress", assignee: "bob" })).code).toBe("task_not_claimable");
  expect(await ann.update(id, { status: "completed", assignee: "me" })).toMatchObject({ assignee: "ann", attempt: 1 });
});

test("a result sent without a status is kept, and the holder is told that it has not finished", async () => {
  const { lead, ann, bob } = await team(broker);
  const task_id = await lead.create();
  await ann.claim();
  expect((await ann.call("update_task", { task_id, result: "ann's" })).hint).toContain("still hold");
  await bob.update(task_id, { result: "bob's" });
  expect((await ann.update(task_id, { status: "completed" })).result).toBe("ann's");
  expect(await lead.events(task_id)).toContainEqual(expect.objectContaining({ by: "bob", note: "bob's" }));
});

test("managers steer a task, and only those on its creator's side change what it asks for", async () => {
  const { admin, owner, other, join, lead, ann } = await team(broker);
  const callers = {
    creator: lead,
    "own supervisor": await join("own-boss", { role: "supervisor" }, owner),
    "own person": withTasks(owner.as("me")),
    admin: withTasks(admin.as("me")),
    "other product-manager": await join("pm", { role: "Product-Manager" }),
    "other person": withTasks(other.as("me")),
    "own worker": await join("own-worker", {}, owner),
    "other worker": ann,
  };
  async function allowed(args) {
    const names = [];
    for (const [name, caller] of Object.entries(callers)) {
      const { status } = await caller.raw("update_task", { task_id: await lead.create(), ...args });
      expect([200, 403]).toContain(status);
      if (status === 200) names.push(name);
    }
    return names;
  }
  const everyone = Object.keys(callers);
  expect(await allowed({ note: "n" })).toEqual(everyone);
  for (const args of [{ priority: "high" }, { assignee: "bob" }, { status: "cancelled" }]) {
    expect(await allowed(args)).toEqual(everyone.slice(0, 6));
  }
  for (const args of [{ title: "t" }, { description: "d" }, { depends_on: [1] }, { metadata: { a: 1 } }]) {
    expect(await allowed(args)).toEqual(everyone.slice(0, 4));
  }
});

test("the holder merges metadata, within its limit, and releases", async () => {
  const { lead, ann, bob } = await team(broker);
  const id = await lead.create("x", { description: "kept", assignee: "role:worker", metadata: { a: 1, b: 2 } });
  const big = "x".repeat(3000);
  await ann.update(id, { status: "in_progress", metadata: { b: null, big } });
  expect((await ann.refused(id, { metadata: { more: big } })).code).toBe("too_large");
  expect((await bob.refused(id, { status: "pending" })).code).toBe("not_task_holder");
  await ann.update(id, { status: "pending" });
  const task = await lead.task(id);
  expect(task).toMatchObject({ status: "pending", for_role: "worker", description: "kept" });
  expect([task.assignee, task.metadata]).toEqual([undefined, { a: 1, big }]);
  expect(await lead.update(id, { metadata: { a: null, big: null } })).not.toHaveProperty("metadata");
});

test("dependencies change only before a claim, and never close a cycle", async () => {
  const { lead, ann } = await team(broker);
  const a = await lead.create();
  const b = await lead.create("b", { depends_on: [a] });
  const c = await lead.create("c", { depends_on: [b] });
  for (const id of [a, b, c]) expect((await lead.refused(a, { depends_on: [id] })).code).toBe("dependency_cycle");
  expect(await lead.update(b, { depends_on: [] })).toMatchObject({ status: "pending" });
  expect(await lead.update(a, { depends_on: [c] })).toMatchObject({ status: "blocked", blocked_by: [c] });
  await ann.claim(b);
  expect((await lead.refused(b, { depends_on: [a], title: "new" })).code).toBe("invalid_transition");
  expect((await lead.task(b)).title).toBe("b");
});

test("a listing filters and pages, leaves out long text and counts the whole board", async () => {
  const { admin, lead, ann } = await team(broker);
  await lead.create("1", { assignee: "ann", description: "long" });
  await lead.create("2", { assignee: "role:worker", depends_on: [1] });
  await ann.create("3");
  await lead.update(await lead.create("4", { assignee: "ann" }), { status: "cancelled" });
  const ids = async (args) => (await ann.call("list_tasks", args)).tasks.map(({ id }) => id);
  expect(await ids({})).toEqual([1, 2, 3]);
  expect(await ids({ status: "all", after: 1, limit: 2 })).toEqual([2, 3]);
  expect(await ids({ status: "blocked" })).toEqual([2]);
  expect(await ids({ status: "all", assignee: "me" })).toEqual([1, 4]);
  expect(await ids({ assignee: "role:WORKER" })).toEqual([2]);
  expect(await ids({ assignee: "none" })).toEqual([3]);
  expect(await ids({ created_by: "lead", assignee: "ann" })).toEqual([1]);
  expect(await admin.call("list_tasks", { limit: 1 })).toEqual({
    tasks: [
      { id: 1, title: "1", status: "pending", priority: "normal", created_by: "lead", attempt: 0, assignee: "ann" },
    ],
    counts: { blocked: 1, pending: 2, in_progress: 0, completed: 0, failed: 0, cancelled: 1 },
    more: true,
  });
  const elsewhere = await team(broker);
  expect((await elsewhere.lead.fail("watch_task", { task_id: 1 })).code).toBe("task_not_found");
  expect((await elsewhere.lead.call("list_tasks", { status: "all" })).tasks).toEqual([]);
});

test("a watch waits for the end or, given an event, for the next", async () => {
  const { admin, lead, ann } = await team(broker);
  const task_id = await lead.create();
  const [created] = await lead.events(task_id);
  const untilEnd = admin.call("watch_task", { task_id, wait: 50 });
  const untilNext = lead.call("watch_task", { task_id, wait: 50, after: created.id });
  await broker.untilOpen(2);
  await ann.update(task_id, { note: "Looking" });
  expect((await untilNext).events).toMatchObject([{ by: "ann", change: "note", note: "Looking" }]);
  await ann.update(task_id, { status: "completed", result: "Done" });
  expect(await untilEnd).toMatchObject({ task: { result: "Done" }, events: { length: 4 } });
});
