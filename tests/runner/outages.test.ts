import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HOUR, MINUTE, useBroker } from "../support/harness.ts";
import { gated, nextNotice, runsOf, sleeper, startRunner, team } from "./harness.ts";
import { isAlive } from "./scratch.ts";

const broker = useBroker();

test("a child works on through a server restart, and the runner comes back by itself", async () => {
  const { spawn, lead, runner } = await team(broker, { helper: gated({ max_instances: 2 }) });
  const { pid } = await spawn("helper", { task: "first" });
  await broker.restart();
  expect((await spawn("helper", { task: "second" })).name).toBe("helper-2");
  expect(isAlive(pid)).toBe(true);
  runner.openGate();
  const results = [await nextNotice(lead), await nextNotice(lead)].map((notice) => notice.split("\n").at(-1));
  expect(results.sort()).toEqual(["first", "second"]);
});

test("a run that ends while the server is down is reported once", async () => {
  const { spawn, lead, runner } = await team(broker, { helper: gated() });
  await spawn("helper", { task: "the answer" });
  await broker.restart(0, {
    async meanwhile() {
      runner.openGate();
      await runner.said(/ended, completed/);
    },
  });
  expect(await nextNotice(lead)).toMatch(/completed\.\n\nResult:\nthe answer$/);
  await runner.stop();
  expect((await lead.call("poll_messages")).messages).toEqual([]);
});

test("a runner that exits stops its children, reports them and offers nothing more", async () => {
  const { spawn, lead, runner, alice } = await team(broker, { helper: sleeper() });
  const { pid } = await spawn("helper");
  await runner.stop();
  expect([isAlive(pid), await nextNotice(lead)]).toEqual([false, expect.stringContaining("was stopped")]);
  expect(await alice.call("list_profiles")).toEqual({
    profiles: [],
    hint: expect.stringContaining("agent-broker runner"),
  });
});

test("a runner whose token is revoked stops its children, and its next start reports them", async () => {
  const { spawn, user, admin, runner: idle, lead } = await team(broker, {});
  await idle.stop();
  const { id, token } = await admin.call("create_token", { user: "alice" });
  const runner = await startRunner(broker.url, { token }, { helper: sleeper() });
  const { pid } = await spawn("helper");
  await admin.call("revoke_token", { id });
  await expect(runner.ended).rejects.toMatchObject({ code: "unauthorized" });
  expect(isAlive(pid)).toBe(false);

  await startRunner(broker.url, await user("alice"), {}, { folder: runner.folder });
  expect(await nextNotice(lead)).toContain("was stopped");
  expect((await lead.call("poll_messages")).messages).toEqual([]);
});

test("of two runners that share a copied state folder, the earlier gives way", async () => {
  const { runner, alice } = await team(broker, { helper: sleeper() });
  const state = join(runner.folder, "state");
  const [purpose] = readdirSync(state);
  const key = JSON.parse(readFileSync(join(state, purpose, "1", "key.json"), "utf8"));
  await alice.call("connect_runner", { key, boot: randomUUID(), machine: "copy", profiles: [], profiles_path: "p" });
  await expect(runner.ended).rejects.toMatchObject({ code: "name_in_use" });
});

/** A runner driven call by call, so that a test can make it fall silent. */
async function manualRunner() {
  const { user } = await broker.workspace();
  const [alice, bob] = [await user("alice"), await user("bob")];
  const identity = { key: randomUUID(), boot: randomUUID() };
  const helper = { name: "helper", allow: [], role: "worker", auto_register: true, on_demand: false };
  const profiles = [{ ...helper, max_instances: 1, timeout_seconds: 86_400 }];
  const connect = () => alice.call("connect_runner", { ...identity, machine: "m", profiles, profiles_path: "p" });
  const poll = (running = []) => alice.call("poll_runner", { ...identity, taken: running, running });
  await connect();
  const lead = await alice.agent("lead");
  const spawning = lead.raw("spawn_agent", { profile: "helper", task: "x" });
  const [order] = (await poll()).start;
  const report = (news) => alice.call("report_run", { ticket: order.ticket, ...news });
  return { alice, bob, lead, spawning, order, report, poll, connect };
}

test("the runs of a silent runner are lost, and a result that still comes is delivered once, marked late", async () => {
  const { alice, bob, lead, spawning, order, report } = await manualRunner();
  await report({ pid: 1234 });
  await spawning;
  const child = broker.withToken(order.token);
  await lead.call("create_task", { title: "Work" });
  broker.skip(HOUR - MINUTE);
  await child.call("claim_task");
  await broker.advance(2 * MINUTE);
  expect(await nextNotice(lead)).toContain("was lost. Its runner went silent.");
  expect((await lead.call("watch_task", { task_id: 1 })).task).toMatchObject({ status: "pending", attempt: 1 });
  expect((await child.fail("heartbeat")).code).toBe("unauthorized");

  const outcome = { status: "completed", result: "after all", cost_usd: 0.25 };
  expect((await bob.fail("report_run", { ticket: order.ticket, outcome })).code).toBe("not_found");
  await Promise.all([report({ outcome }), report({ outcome })]);
  expect(await nextNotice(lead)).toMatch(/completed\. This result is late.* Cost: \$0\.25\.\n\nResult:\nafter all/);
  expect((await lead.call("poll_messages", { type: "run" })).messages).toEqual([]);
  expect(await runsOf(alice)).toMatchObject([{ status: "completed", late: true, cost_usd: 0.25 }]);
});

test("an order is repeated until it is taken, and a run that starts after its caller gave up is stopped", async () => {
  const { spawning, order, poll, report } = await manualRunner();
  expect((await poll()).start).toEqual([order]);
  await broker.advance(MINUTE);
  expect((await spawning).body.error.code).toBe("spawn_failed");
  await report({ pid: 1234 });
  expect(await poll([order.ticket])).toEqual({ start: [], stop: [order.ticket] });
});

test("a stop that cannot reach the runner says so, and is carried out when the runner is back", async () => {
  const { lead, spawning, order, poll, report } = await manualRunner();
  await report({ pid: 1234 });
  await spawning;
  await broker.advance(MINUTE);
  expect((await lead.fail("stop_agent", { name: "helper" })).code).toBe("unavailable");
  expect((await poll([order.ticket])).stop).toEqual([order.ticket]);
});
