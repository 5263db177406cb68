import { expect, test } from "vitest";
import { useBroker } from "../support/harness.ts";
import { echo, nextNotice, peersOf, runsOf, sleeper, team, until } from "./harness.ts";
import { isAlive } from "./scratch.ts";

const broker = useBroker({ instances: 2 });

const withOracle = { helper: sleeper(), oracle: echo({ on_demand: true }) };

test("a run's start, stop and end are audited with who asked, and without its task", async () => {
  const { bob, admin } = await team(broker, { helper: sleeper({ allow: "bob" }) });
  await bob.as("me").call("spawn_agent", { profile: "helper", task: "the secret plan" });
  await admin.as("me").call("stop_agent", { name: "helper" });
  const { entries } = await admin.call("list_audit");
  expect(entries.filter(({ action }) => action.startsWith("run")).reverse()).toMatchObject([
    { action: "runner.connect", by: "alice" },
    { action: "run.start", by: "bob", details: { id: 1, profile: "helper" } },
    { action: "run.stop", by: "admin", details: { id: 1 } },
    { action: "run.end", details: { id: 1, status: "stopped" } },
  ]);
  expect(JSON.stringify(entries)).not.toContain("secret plan");
});

test("removing a runner's user ends the runner and its children, and tells whoever started them", async () => {
  const { bob, admin, runner } = await team(broker, { ...withOracle, helper: sleeper({ allow: "bob" }) });
  const boss = await bob.agent("boss");
  const { pid } = await boss.call("spawn_agent", { profile: "helper", task: "x" });
  await admin.call("remove_user", { user: "alice" });
  expect(await nextNotice(boss)).toContain("was lost. Its runner's user was removed.");
  await expect(runner.ended).rejects.toMatchObject({ code: "unauthorized" });
  expect([isAlive(pid), await peersOf(bob), (await bob.call("list_profiles")).profiles]).toEqual([false, ["boss"], []]);
});

test("removing a user stops what they started on another's runner, and nothing else", async () => {
  const { alice, bob, admin, spawn } = await team(broker, { helper: sleeper({ allow: "bob", max_instances: 2 }) });
  const runs = [await bob.as("me").call("spawn_agent", { profile: "helper", task: "x" }), await spawn("helper")];
  await admin.call("remove_user", { user: "bob" });
  await until(async () => (await runsOf(alice)).map(({ status }) => status)).toEqual(["running", "stopped"]);
  expect(runs.map(({ pid }) => isAlive(pid))).toEqual([false, true]);
});

test("after an admin's reset the runner stops its children and serves on", async () => {
  const { alice, admin, name, spawn } = await team(broker, withOracle);
  const { pid } = await spawn("helper");
  await admin.call("reset", { confirm: name });
  await until(() => isAlive(pid)).toBe(false);
  expect([await peersOf(alice), await runsOf(alice)]).toEqual([["oracle"], []]);
  await alice.as("me").call("send_message", { to: "oracle", content: "ping" });
  expect(await nextNotice(alice.as("me"))).toMatch(/^Run 2 of oracle .* completed/);
});

test("a user's own reset stops their spawned agents, and leaves their standing ones on call", async () => {
  const { alice, name, spawn } = await team(broker, withOracle);
  const { pid } = await spawn("helper");
  await alice.call("reset", { confirm: name });
  await until(() => runsOf(alice)).toMatchObject([{ status: "stopped" }]);
  expect([isAlive(pid), await peersOf(alice)]).toEqual([false, ["oracle"]]);
});

test("a window cannot take the name of a running or a standing agent", async () => {
  const { alice, lead, spawn } = await team(broker, withOracle);
  await spawn("helper");
  const window = alice.session("one");
  for (const name of ["helper", "oracle"]) {
    const refusal = await window.fail("register", { name, takeover: true });
    expect(refusal).toMatchObject({ code: "name_in_use", suggestions: [`${name}-2`] });
  }
  const opened = await alice.call("open_window", { session: "two", machine: "m", folder: "/", pid: 1, name: "helper" });
  expect(opened.name).toBe("helper-2");
  await lead.call("stop_agent", { name: "helper" });
  expect((await window.call("register", { name: "helper" })).name).toBe("helper");
});
