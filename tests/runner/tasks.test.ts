import { expect, test } from "vitest";
import { useBroker } from "../support/harness.ts";
import { alertsOf, echo, nextNotice, runsOf, scripted, startRunner, team, until } from "./harness.ts";

const broker = useBroker({ instances: 2 });
const on_demand = true;

const claim = 'const { task } = await call("claim_task");';
const complete = `${claim} await call("update_task", { task_id: task.id, status: "completed", result: "done" });`;
const hold = `${claim} setInterval(() => {}, 1000);`;

const taskOf = async (user, task_id) => (await user.call("watch_task", { task_id })).task;

test("of two agents on a teammate's runner, one gives its result, and one crashes and loses its task", async () => {
  const { user } = await broker.workspace();
  const [alice, bob] = [await user("alice"), await user("bob")];
  await startRunner(broker.servers[1].url, bob, {
    reviewer: scripted(`${complete} console.log("No problems")`, { allow: "alice" }),
    tester: scripted(`${claim} console.error("Out of memory"); process.exit(3)`, { allow: "alice", role: "qa" }),
  });
  const lead = await alice.agent("lead");
  await lead.call("create_task", { title: "Review", assignee: "role:worker" });
  await lead.call("create_task", { title: "Test", assignee: "role:qa" });
  await Promise.all(["reviewer", "tester"].map((profile) => lead.call("spawn_agent", { profile, task: "Claim" })));

  const notices = [await nextNotice(lead), await nextNotice(lead)].map((text) => text.replace(/^Run \d of /, ""));
  expect(notices.sort()).toEqual([
    expect.stringMatching(/^reviewer .* completed\.\n\nResult:\nNo problems$/),
    expect.stringMatching(/^tester .* failed with exit status 3\.\n\nEnd of stderr:\nOut of memory$/),
  ]);
  expect((await lead.call("poll_messages", { type: "run" })).messages).toEqual([]);
  expect(await taskOf(lead, 1)).toMatchObject({ status: "completed", assignee: "reviewer" });
  const lost = await taskOf(lead, 2);
  expect([lost.status, lost.assignee, lost.for_role]).toEqual(["pending", undefined, "qa"]);
  expect(await alertsOf(bob)).toEqual(["run_failed"]);
});

test("a stopped run's task is pending by the time stop_agent answers", async () => {
  const { lead, spawn } = await team(broker, { helper: scripted(hold) });
  await lead.call("create_task", { title: "Work" });
  await spawn("helper");
  await until(() => taskOf(lead, 1)).toMatchObject({ status: "in_progress" });
  await lead.call("stop_agent", { name: "helper" });
  expect((await taskOf(lead, 1)).status).toBe("pending");
});

test("a standing teammate starts for a task once it is ready, and for each further one", async () => {
  const finishOne = `const { tasks } = await call("list_tasks", { assignee: "me" });
    await call("update_task", { task_id: tasks[0].id, status: "completed" });`;
  const { alice, lead } = await team(broker, { oracle: scripted(finishOne, { on_demand }) });
  await lead.call("create_task", { title: "First" });
  for (const title of ["Second", "Third"]) await lead.call("create_task", { title, assignee: "oracle", depends_on: 1 });
  expect(await runsOf(alice)).toEqual([]);
  await lead.call("update_task", { task_id: 1, status: "completed" });

  for (const _task of [2, 3]) expect(await nextNotice(lead)).toContain("completed");
  expect((await lead.call("list_tasks", { status: "all" })).counts.completed).toBe(3);
  expect(await runsOf(alice)).toHaveLength(2);
  expect(JSON.stringify(await lead.call("poll_messages"))).not.toContain("left");
});

test("a task starts nothing unless allowed users both created and assigned it", async () => {
  const profiles = { oracle: scripted(complete, { on_demand }), probe: echo({ on_demand }) };
  const { alice, bob, lead } = await team(broker, profiles);
  const stranger = bob.as("me");
  await stranger.call("create_task", { title: "His own", assignee: "oracle" });
  await stranger.call("create_task", { title: "His, passed on" });
  await alice.as("me").call("update_task", { task_id: 2, assignee: "oracle" });
  await lead.call("create_task", { title: "Hers, passed on" });
  await stranger.call("update_task", { task_id: 3, assignee: "oracle" });
  await lead.call("create_task", { title: "For its role", assignee: "role:worker" });

  await lead.call("create_task", { title: "Allowed", assignee: "probe" });
  await nextNotice(lead);
  expect(new Set((await runsOf(alice)).map(({ name }) => name))).toEqual(new Set(["probe"]));
});
