import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { decodeJwt } from "jose";
import { expect, test } from "vitest";
import { useBroker } from "../support/harness.ts";
import {
  alertsOf,
  command,
  echo,
  gated,
  nextNotice,
  peersOf,
  runsOf,
  sleeper,
  startRunner,
  team,
  until,
} from "./harness.ts";
import { isAlive, scratch } from "./scratch.ts";

const broker = useBroker({ instances: 2 });

test("a run's token acts as its one agent, cannot spawn, and dies with the run", async () => {
  const printToken = 'printf %s "$BROKER_TOKEN" > token; until [ -e go ]; do sleep 0.02; done';
  const { spawn, runner, lead } = await team(broker, { helper: command(["sh", "-c", printToken], { role: "tester" }) });
  await spawn("helper");
  const token = () => readFileSync(join(runner.folder, "token"), "utf8");
  await until(token).toBeTruthy();
  expect(decodeJwt(token()).exp).toBeCloseTo(Date.now() / 1000 + 3600, -2);

  const child = broker.withToken(token(), 1);
  expect(await child.call("register")).toMatchObject({ name: "helper", role: "tester" });
  expect((await child.as("lead").fail("poll_messages")).code).toBe("forbidden");
  expect((await child.fail("spawn_agent", { profile: "helper", task: "x" })).code).toBe("forbidden");
  runner.openGate();
  await nextNotice(lead);
  expect((await child.fail("heartbeat")).code).toBe("unauthorized");
});

test("another user can neither see, start, stop nor list what allow does not give them", async () => {
  const { bob, spawn, admin } = await team(broker, { own: sleeper(), shared: echo({ allow: ["BOB"] }) });
  const boss = await bob.agent("boss");
  expect((await bob.call("list_profiles")).profiles).toMatchObject([{ name: "shared", owner: "alice" }]);
  expect((await admin.call("list_profiles")).profiles).toEqual([]);
  expect(await boss.fail("spawn_agent", { profile: "own", task: "x" })).toMatchObject({
    code: "profile_not_found",
    suggestions: [],
  });
  expect((await boss.fail("spawn_agent", { profile: "shared", task: "x", cwd: "/" })).code).toBe("invalid_directory");

  const { pid } = await spawn("own");
  expect((await runsOf(bob)).map(({ profile }) => profile)).toEqual(["shared"]);
  expect((await boss.fail("stop_agent", { name: "own" })).code).toBe("forbidden");
  expect(await admin.as("me").call("stop_agent", { name: "own" })).toMatchObject({ name: "own", stopped: true });
  expect(isAlive(pid)).toBe(false);
});

test("list_runs pages through the runs that a user started or ran, each once", async () => {
  const { alice, bob, lead, spawn } = await team(broker, { helper: echo({ allow: "bob" }) });
  await startRunner(broker.url, bob, { his: echo({ allow: "alice" }) });
  const me = bob.as("me");
  for (const profile of ["helper", "his"]) {
    await spawn(profile);
    await nextNotice(lead);
    await me.call("spawn_agent", { profile, task: "x" });
    await nextNotice(me);
  }
  expect(await alice.call("list_runs", { limit: 2 })).toMatchObject({ runs: [{ id: 3 }, { id: 2 }], more: true });
  expect(await alice.call("list_runs", { limit: 2, before: 2 })).toMatchObject({ runs: [{ id: 1 }], more: false });
});

test("ten spawns at once on two instances start one process", async () => {
  const { alice } = await team(broker, { helper: sleeper() });
  const ask = (n) =>
    alice
      .on(n % 2)
      .as("lead")
      .raw("spawn_agent", { profile: "helper", task: "go" });
  const answers = await Promise.all(Array.from({ length: 10 }, (_, n) => ask(n)));
  const results = answers.map(({ body }) => body.status ?? body.error.code).sort();
  expect(results).toEqual([...Array(9).fill("agent_already_running"), "spawned"]);
  expect(await runsOf(alice)).toHaveLength(1);
  expect((await alice.call("list_profiles")).profiles[0].is_running).toBe(true);
});

test("a repeated spawn gives the first one's run, unless that never started", async () => {
  const { spawn, refusal, runner, alice } = await team(broker, { helper: command(["no-such-program"]) });
  const key = { idempotency_key: "k" };
  expect(await refusal("helper", key)).toMatchObject({
    code: "spawn_failed",
    message: expect.stringMatching(/no-such-program.*not found/),
  });
  expect(await peersOf(alice)).toEqual(["lead"]);

  runner.write({ helper: sleeper() });
  const [first, second] = await Promise.all([spawn("helper", key), spawn("helper", key)]);
  expect([second.pid, first.duplicate ?? second.duplicate]).toEqual([first.pid, true]);
  expect((await refusal("helper", { ...key, task: "other" })).code).toBe("idempotency_conflict");
});

test("a run takes the first name that is unused or was an ended run's, never a window's", async () => {
  const { spawn, lead, alice } = await team(broker, { helper: sleeper({ max_instances: 3 }) });
  await (await alice.agent("helper")).call("unregister");
  expect([(await spawn("helper")).name, (await spawn("helper")).name]).toEqual(["helper-2", "helper-3"]);
  await lead.call("stop_agent", { name: "helper-2" });
  expect(await nextNotice(lead)).toContain("was stopped");
  expect((await lead.call("stop_agent", { name: "helper-2" })).stopped).toBe(true);
  expect((await spawn("helper")).name).toBe("helper-2");
  expect((await lead.fail("stop_agent", { name: "lead" })).code).toBe("not_managed");
  expect((await lead.fail("stop_agent", { name: "nobody" })).code).toBe("agent_not_found");
});

test("after stop_agent, nothing is left of an agent that has children and ignores SIGTERM", async () => {
  const stubborn = command(["sh", "-c", 'trap "" TERM; sleep 600 & echo $! > child; wait']);
  const { spawn, lead, runner } = await team(broker, { stubborn });
  const { pid } = await spawn("stubborn");
  const child = () => Number(readFileSync(join(runner.folder, "child"), "utf8"));
  await until(child).toBeGreaterThan(0);
  await lead.call("stop_agent", { name: "stubborn" });
  expect([pid, child()].filter(isAlive)).toEqual([]);
});

test("a run starts in the calling window's folder only if that window is on the runner's machine", async () => {
  const { alice, runner } = await team(broker, { where: command(["pwd"]) });
  const folder = scratch();
  for (const [machine, expected] of [
    [hostname(), folder],
    ["elsewhere", runner.folder],
  ]) {
    await alice.call("open_window", { session: machine, machine, folder, pid: 1 });
    const window = alice.session(machine);
    await window.call("spawn_agent", { profile: "where", task: "x" });
    expect((await nextNotice(window)).split("\n").at(-1)).toBe(expected);
  }
});

test("a run that passes its timeout is ended and reported", async () => {
  const { spawn, lead, alice } = await team(broker, { slow: sleeper({ timeout_seconds: 1 }) });
  const { pid } = await spawn("slow");
  expect(await nextNotice(lead)).toContain("timed out");
  expect([isAlive(pid), await alertsOf(alice)]).toEqual([false, ["run_timed_out"]]);
});

test("without auto_register a run has no agent and no token, and can still be stopped", async () => {
  const plain = command(["sh", "-c", 'echo "[$BROKER_TOKEN]" > seen; sleep 600'], { auto_register: false });
  const { spawn, lead, alice, runner } = await team(broker, { plain });
  await spawn("plain");
  await until(() => readFileSync(join(runner.folder, "seen"), "utf8")).toBe("[]\n");
  expect(await peersOf(alice)).toEqual(["lead"]);
  await lead.call("stop_agent", { name: "plain" });
  expect(await nextNotice(lead)).toContain("was stopped");
});

test("a result too long for a message keeps its end, and says so", async () => {
  const { spawn, lead } = await team(broker, { counter: command(["seq", "100000"]) });
  await spawn("counter");
  const notice = await nextNotice(lead);
  expect(notice).toMatch(/Result:\n\[The start was cut\.\]\n[\d\n]+\n100000$/);
  expect(notice.length).toBeLessThanOrEqual(32_000);
});

test("one misspelt profile in a file saved on Windows is listed with its error, and the rest work", async () => {
  const file = `profiles:
  reviewer:
    allowed_tools: Read, Grep
  helper:
    client: command
    command: [cat]
  broken:
    modle: sonnet
`;
  const { alice, spawn, refusal, runner } = await team(broker, `\uFEFF${file.replaceAll("\n", "\r\n")}`);
  const errors = (await alice.call("list_profiles")).profiles.map(({ error }) => error);
  expect(errors).toEqual([undefined, undefined, "unknown field modle (the nearest is model)"]);
  expect((await refusal("broken")).code).toBe("invalid_profile");
  expect((await spawn("helper")).status).toBe("spawned");

  runner.write("profiles:\n\thelper: {}\n");
  await until(async () => (await alice.call("list_profiles")).hint).toMatch(
    /cannot read .*profiles\.yml: Tabs.*line 2/,
  );
  expect((await refusal("helper")).code).toBe("invalid_profile");
});

test("the caller's own runner is the default, and a choice between two is the caller's", async () => {
  const { alice, bob, user, spawn } = await team(broker, { helper: gated({ allow: "all" }) });
  await startRunner(broker.url, bob, { helper: gated({ allow: "all" }) });
  const [ofAlice, ofBob] = (await alice.call("list_profiles")).profiles.map(({ runner }) => runner);
  expect((await spawn("helper")).runner).toBe(ofAlice);

  const carol = (await user("carol")).as("me");
  const request = { profile: "helper", task: "x" };
  expect(await carol.fail("spawn_agent", request)).toMatchObject({
    code: "validation_error",
    runners: [ofAlice, ofBob],
  });
  expect(await carol.call("spawn_agent", { ...request, runner: ofBob })).toMatchObject({
    name: "helper-2",
    runner: ofBob,
  });
});

test("nothing is spawned while the workspace is paused", async () => {
  const { admin, refusal } = await team(broker, { helper: echo() });
  await admin.call("pause");
  expect((await refusal("helper")).code).toBe("paused");
});
