import { expect, test } from "vitest";
import { eventually } from "../plugin/desk.ts";
import { scripted, startRunner } from "../runner/harness.ts";
import { call, use, wokenAs } from "../support/real-clients/index.ts";
import { featureTeam, parallelReview } from "./journeys.ts";
import { startTeam } from "./team.ts";

test("one prompt carries a feature through three windows, each woken by its hand-over", async () => {
  const { model, member } = await startTeam(featureTeam);
  const alice = await member("alice");
  const roles = { pm: "product-manager", planner: "planner", dev: "developer" };
  const [pm] = await Promise.all(Object.keys(roles).map(alice.openAs));
  for (const [name, role] of Object.entries(roles)) await alice.as(name).call("register", { role, strict: true });
  await pm.type("build a wish list");
  await model.said("accepted");
  expect((await alice.call("list_tasks", { status: "all" })).tasks).toMatchObject([
    { title: "Write the spec", assignee: "planner", status: "completed" },
    { title: "Build the feature", assignee: "dev", status: "completed" },
    { title: "Fix what failed acceptance", assignee: "dev", status: "completed" },
  ]);
});

test("three agents that keep thanking each other fall asleep at the limit, with an alert and no mail lost", async () => {
  const next = { a: "b", b: "c", c: "a" };
  const { model, member } = await startTeam(
    function* ({ prompt }) {
      const me = wokenAs(prompt);
      if (me) yield use("ack_message", { message_id: (yield use("poll_messages")).messages.map(({ id }) => id) });
      yield use("send_message", { to: next[me ?? "a"], content: "thanks" });
    },
    { BROKER_WAKE_LIMIT: "2" },
  );
  const alice = await member("alice");
  const [a] = await Promise.all(Object.keys(next).map(alice.openAs));
  await a.type("thank b");
  await expect.poll(() => alice.call("list_alerts"), { timeout: 90_000 }).toMatchObject({ alerts: [{ agent: "b" }] });
  const wakes = model.exchanges.filter(({ results }) => results.length === 0).map(({ prompt }) => wokenAs(prompt));
  expect(wakes).toEqual([undefined, "b", "c", "a", "b", "c", "a"]);
  expect((await alice.as("b").call("poll_messages")).messages).toMatchObject([{ id: 7, from: "a" }]);
});

test("the coordinator agent starts workers from inside a subagent, retries a failure and merges the results", async () => {
  const { model, member } = await startTeam(parallelReview);
  const alice = await member("alice");
  await (await alice.open()).type("review this");
  const { body } = await model.said("merged: logic ok, security ok, tests ok");
  expect(body).toContain("You coordinate one job");
  const { tasks } = await alice.call("list_tasks", { status: "all" });
  expect(tasks.find(({ title }) => title === "tests")).toMatchObject({ attempt: 2, created_by: "supervisor" });
  await eventually(() => alice.call("list_peers")).toMatchObject({ peers: [{ name: "alice-shop" }] });
});

test("the coordinator agent can give a task to a runner's profile, once its person allows the spawn", async () => {
  const { broker, model, member } = await startTeam(function* ({ prompt }) {
    if (prompt.includes("task-notification")) return "noted";
    if (!prompt.includes("COORDINATE")) {
      yield call("Agent", { description: "test", prompt: "COORDINATE", subagent_type: "broker:broker-coordinator" });
      return "delegated";
    }
    yield use("register", { role: "supervisor" });
    const { task } = yield use("create_task", { title: "Test on Node 20", retries: 1 });
    const { profiles } = yield use("list_profiles");
    yield use("spawn_agent", { profile: profiles[0].name, task: `Claim task ${task.id}` });
    return `merged: ${(yield use("watch_task", { task_id: task.id, wait: 60 })).task.result}`;
  });
  const alice = await member("alice");
  const tester = scripted(`await call("update_task", { task_id: 1, status: "completed", result: process.cwd() })`);
  await startRunner(broker.url, alice, { tester });
  const window = await alice.open();
  await window.type("test this");
  await window.answer("Enter");
  await model.said(`merged: ${alice.machine.folder}`);
});
