import { expect, test } from "vitest";
import { useBroker } from "../support/harness.ts";
import { team } from "./team.ts";

const broker = useBroker();

test("a supervisor reopens a failed task for another worker, who is told and finishes it", async () => {
  const { join, lead, ann, bob } = await team(broker);
  const boss = await join("boss", { role: "supervisor" });
  await boss.call("create_channel", { name: "#status" });
  const sent = await boss.call("send_message", { to: "role:worker", content: "Report in #status" });
  expect(sent.delivered_to.sort()).toEqual(["ann", "bob"]);
  const id = await lead.create("Migrate", { assignee: "ann" });
  await ann.claim();
  expect(await ann.update(id, { status: "failed", result: "No disk" })).toMatchObject({ status: "failed" });
  expect(await lead.notices()).toEqual([expect.stringMatching(/#1 "Migrate" failed: ann .*"No disk"/)]);

  const reopened = await boss.update(id, { status: "pending", assignee: "bob" });
  expect(reopened).toMatchObject({ status: "pending", assignee: "bob" });
  expect(reopened).not.toHaveProperty("result");
  expect(await bob.notices()).toEqual([expect.stringContaining("is ready for you")]);
  expect(await bob.claim()).toMatchObject({ id, attempt: 2 });
  await bob.update(id, { status: "completed", result: "Done" });
  expect((await lead.events(id)).map(({ by, change, note }) => [by, change, note].join(" ").trim())).toEqual([
    "lead created",
    "ann claimed",
    "ann failed No disk",
    "boss reopened",
    "boss assigned bob",
    "bob claimed",
    "bob completed",
  ]);
});

test.each([0, 1])("three reviews feed a summary, with %i of them failing once", async (retries) => {
  const { join, lead, ann, bob } = await team(broker);
  const workers = [ann, bob, await join("cat", { role: "worker" })];
  const reviews = [];
  for (const n of [1, 2, 3]) reviews.push(await lead.create(`Review ${n}`, { assignee: "role:worker", retries }));
  const summary = await lead.create("Summary", { depends_on: reviews, assignee: "me" });
  const waiting = lead.call("claim_task", { wait: 30 });

  const claimed = await Promise.all(workers.map((worker) => worker.claim()));
  expect(claimed.map(({ id }) => id).sort()).toEqual(reviews);
  if (retries) {
    expect(await ann.update(claimed[0].id, { status: "failed" })).toMatchObject({ status: "pending" });
    expect(await ann.claim()).toMatchObject({ id: claimed[0].id, attempt: 2, for_role: "worker" });
  }
  const finished = await Promise.all(
    claimed.map(({ id }, n) => workers[n].call("update_task", { task_id: id, status: "completed", result: `r${id}` })),
  );
  expect(finished.flatMap(({ unblocked }) => unblocked ?? [])).toEqual([summary]);
  const { task, inputs } = await waiting;
  expect(task).toMatchObject({ id: summary, assignee: "lead", status: "in_progress" });
  expect(inputs).toMatchObject(reviews.map((id) => ({ id, title: `Review ${id}`, result: `r${id}` })));
  expect(await lead.call("list_tasks")).toMatchObject({
    tasks: [{ id: summary }],
    counts: { blocked: 0, pending: 0, in_progress: 1, completed: 3 },
  });
});

test("work passes from product-manager to planner to developer and back, and no shortcut is allowed", async () => {
  const { join } = await team(broker);
  const [pm, planner, dev] = await Promise.all(
    ["product-manager", "planner", "developer"].map((role) => join(role, { role, strict: true })),
  );
  async function handOver(to, args, result) {
    const id = await pm.create("Next", args);
    expect(await to.notices()).toEqual([expect.stringMatching(`#${id} .* is ready`)]);
    const { inputs } = await to.call("claim_task");
    await to.update(id, { status: "completed", result });
    expect(await pm.notices()).toEqual([expect.stringMatching(`#${id} .* was completed .*${result}`)]);
    return { id, inputs: inputs?.map((input) => input.result) };
  }
  const spec = await handOver(planner, { assignee: "role:planner" }, "The spec");
  const build = await handOver(dev, { assignee: "role:developer", depends_on: [spec.id] }, "Built");
  const fix = await handOver(dev, { assignee: "developer", depends_on: [spec.id, build.id] }, "Fixed");
  expect(fix.inputs).toEqual(["The spec", "Built"]);

  const [open, planners] = [await pm.create(), await planner.create()];
  const planned = await pm.create("Planned", { assignee: "developer", depends_on: [spec.id] });
  const shortcuts = [
    [pm, "create_task", { title: "x", assignee: "developer" }],
    [pm, "create_task", { title: "x", assignee: "role:Developer" }],
    [pm, "update_task", { task_id: open, assignee: "developer" }],
    [pm, "update_task", { task_id: planned, depends_on: [] }],
    [planner, "create_task", { title: "x", assignee: "role:developer" }],
    [planner, "update_task", { task_id: planners, assignee: "developer" }],
    [planner, "send_message", { to: "developer", content: "x" }],
    [dev, "create_task", { title: "x" }],
    [dev, "send_message", { to: "role:planner", content: "x" }],
  ];
  for (const [agent, tool, args] of shortcuts) expect((await agent.fail(tool, args)).code).toBe("role_rule");
  const lax = await join("lax", { role: "developer" });
  expect(await lax.create("Allowed", { assignee: "planner" })).toBe(planned + 1);
});
