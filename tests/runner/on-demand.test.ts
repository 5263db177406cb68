import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { HOUR, MINUTE, useBroker } from "../support/harness.ts";
import { alertsOf, command, echo, nextNotice, peersOf, runsOf, scripted, sleeper, team, until } from "./harness.ts";
import { scratch } from "./scratch.ts";

const broker = useBroker({ env: { BROKER_WAKE_LIMIT: "3" } });
const on_demand = true;

const answering = `for (const { id, from } of (await call("poll_messages")).messages) {
  await (from === "broker" ? call("ack_message", { message_id: id }) : call("send_message", { reply_to: id, content: "pong" }));
}
const { task } = await call("claim_task");
if (task) await call("update_task", { task_id: task.id, status: "completed", result: "done" });`;

test("a standing teammate is started by an allowed user's message, and by nobody else's", async () => {
  const { alice, bob, lead } = await team(broker, { oracle: scripted(answering, { on_demand }) });
  expect((await bob.call("list_peers")).peers.find(({ name }) => name === "oracle").wakeable).toBe(true);
  await (await bob.agent("stranger")).call("send_message", { to: "oracle", content: "ping" });
  await lead.call("send_message", { to: "all", content: "not for one agent" });
  await lead.call("send_message", { to: "oracle", content: "ping" });

  expect(await nextNotice(lead)).toContain("completed");
  expect((await lead.call("poll_messages")).messages[0]).toMatchObject({ from: "oracle", content: "pong" });
  expect(await runsOf(alice)).toMatchObject([{ name: "oracle", spawned_by: "lead" }]);
  expect(await peersOf(alice)).toContain("oracle");
});

test("an agent spawned for another user cannot start what that user may not", async () => {
  const { alice, bob, lead } = await team(broker, {
    oracle: scripted(answering, { on_demand }),
    relay: scripted(`await call("send_message", { to: "oracle", content: "ping" })`, { allow: "bob" }),
  });
  await bob.as("me").call("spawn_agent", { profile: "relay", task: "x" });
  await nextNotice(bob.as("me"));
  await lead.call("send_message", { to: "oracle", content: "ping" });
  await nextNotice(lead);
  expect((await runsOf(alice)).map(({ spawned_by }) => spawned_by)).toEqual(["lead", "user:bob"]);
});

test("a child that crashes or ignores its mail is started only up to the wake limit, until resume", async () => {
  const { alice, lead } = await team(broker, { crasher: command(["false"], { on_demand }), deaf: echo({ on_demand }) });
  const limits = async () => (await alertsOf(alice)).filter((kind) => kind === "wake_limit").length;
  for (const to of ["crasher", "deaf"]) await lead.call("send_message", { to, content: "ping" });
  await until(limits).toBe(2);
  expect(await runsOf(alice)).toHaveLength(6);
  await alice.call("resume", { agent: "deaf" });
  await until(limits).toBe(3);
  expect(await runsOf(alice)).toHaveLength(9);
});

test("mail waits out a pause, and neither a stop nor a failure to start is followed by another start", async () => {
  const profiles = {
    slow: sleeper({ on_demand }),
    missing: command(["no-such-program"], { on_demand }),
    probe: echo(),
  };
  const { alice, admin, lead, spawn } = await team(broker, profiles);
  await admin.call("pause");
  for (const to of ["slow", "missing"]) await lead.call("send_message", { to, content: "ping" });
  const resumedAt = broker.clock.now().toISOString();
  await admin.call("resume");
  expect(await nextNotice(lead)).toMatch(/did not start.*no-such-program/);
  await lead.call("stop_agent", { name: "slow" });
  await spawn("probe");
  const runs = await runsOf(alice);
  expect(runs.map(({ name }) => name).sort()).toEqual(["missing", "probe", "slow"]);
  expect(runs.filter(({ started_at }) => started_at < resumedAt)).toEqual([]);
});

/** Only the price matters here, so `claude` is this script: tests/clients has the real one report a cost. */
function teamWithBudget(script) {
  const bin = scratch();
  writeFileSync(join(bin, "claude"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const env = { PATH: bin + delimiter + process.env.PATH };
  return team(broker, { costly: { on_demand, daily_budget_usd: 1 } }, { env });
}

test("a client that is killed before it reports a cost cannot spend the day's budget again", async () => {
  const { alice, lead, refusal } = await teamWithBudget("kill -KILL $$");
  await lead.call("send_message", { to: "costly", content: "ping" });
  expect(await nextNotice(lead)).toContain("failed with signal SIGKILL");
  expect((await refusal("costly")).code).toBe("limit_reached");
  expect(await alertsOf(alice)).toEqual(["run_failed", "daily_budget"]);
});

test("the day's budget ends the restarts, raises an alert and refuses a spawn", async () => {
  const summary = JSON.stringify({ type: "result", result: "ignored it", total_cost_usd: 0.6 });
  const { alice, lead, refusal } = await teamWithBudget(`echo '${summary}'`);
  await lead.call("send_message", { to: "costly", content: "ping" });
  for (const _run of [1, 2]) expect(await nextNotice(lead)).toContain("Cost: $0.6.");
  expect((await refusal("costly")).code).toBe("limit_reached");
  expect((await runsOf(alice)).map(({ status }) => status)).toEqual(["failed", "completed", "completed"]);
  expect(await alertsOf(alice)).toEqual(["daily_budget"]);
});

test("a name that another agent has is reported, not taken", async () => {
  const { alice, runner } = await team(broker, {});
  runner.write({ lead: echo({ on_demand }) });
  await until(async () => (await alice.call("list_profiles")).profiles[0]?.error).toContain("needs the name lead");
});

test("its name outlasts silence, and goes with its profile", async () => {
  const { alice, runner } = await team(broker, { oracle: echo({ on_demand }) });
  await broker.advance(HOUR - MINUTE);
  // A change has the runner call, as its poll would have done in a real hour.
  runner.write({ oracle: echo({ on_demand }), other: echo() });
  await runner.said(/oracle, other/);
  await broker.advance(2 * MINUTE);
  expect(await peersOf(alice)).toEqual(["oracle"]);
  runner.write({});
  await until(() => peersOf(alice)).toEqual([]);
});
