import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentBroker, bin, newUser, run, whenServing } from "../process/program.ts";
import { createDatabase } from "../support/database.ts";
import { ADMIN_TOKEN, restCaller, startBroker } from "../support/harness.ts";
import { command, nextNotice, sleeper, until, writeProfiles } from "./harness.ts";
import { isAlive } from "./scratch.ts";

const profilesOf = async (user) => (await user.call("list_profiles")).profiles;

test("a SIGKILLed runner leaves no child running, and its next start reports the run lost and frees its task", async () => {
  const broker = await startBroker();
  const alice = await broker.user("alice");
  const lead = await alice.agent("lead");
  const env = { ...newUser(), BROKER_URL: broker.url, BROKER_TOKEN: alice.token };
  const path = join(env.HOME, "profiles.yml");
  const script = 'sleep 600 & printf "%s %s" $! "$BROKER_TOKEN" > started; wait';
  writeProfiles(path, { helper: command(["sh", "-c", script]) });
  const start = () => run([process.execPath, bin, "runner"], { ...env, BROKER_PROFILES_PATH: path }, { cwd: env.HOME });

  const first = start();
  await until(() => profilesOf(alice)).toHaveLength(1);
  const { pid, runner } = await lead.call("spawn_agent", { profile: "helper", task: "x" });
  const started = () => readFileSync(join(env.HOME, "started"), "utf8").split(" ");
  await until(started).toHaveLength(2);
  const [grandchild, token] = started();
  await lead.call("create_task", { title: "Work" });
  await broker.withToken(token).call("claim_task");
  first.kill("SIGKILL");
  await until(() => [pid, grandchild].filter(isAlive)).toEqual([]);
  await until(() => profilesOf(alice)).toEqual([]);

  const second = start();
  expect(await nextNotice(lead)).toContain("was lost. Its runner restarted.");
  expect((await lead.call("watch_task", { task_id: 1 })).task).toMatchObject({ status: "pending", attempt: 1 });
  expect(await profilesOf(alice)).toMatchObject([{ runner, is_running: false }]);
  second.kill("SIGINT");
  expect((await second).exitCode).toBe(0);
  const found = await run(["grep", "-rlF", token, env.HOME], { PATH: env.PATH });
  expect(found.stdout).toBe(join(env.HOME, "started"));
});

test("serve --runner says where profiles go, asks for cwd, and stops its children when it stops", async () => {
  const env = { ...newUser(), DATABASE_URL: (await createDatabase()).url, BROKER_ADMIN_TOKEN: ADMIN_TOKEN };
  const server = await whenServing(agentBroker(["serve", "--runner"], env));
  const admin = restCaller(() => server.url, ADMIN_TOKEN, { as: "me" });
  const path = join(env.HOME, ".claude/mcp-broker/profiles.yml");
  expect(await admin.call("list_profiles")).toMatchObject({ profiles: [], hint: expect.stringContaining(path) });

  mkdirSync(join(path, ".."), { recursive: true });
  writeProfiles(path, { helper: sleeper() });
  await until(() => profilesOf(admin)).toMatchObject([{ name: "helper", owner: "admin" }]);
  const request = { profile: "helper", task: "x" };
  expect(await admin.fail("spawn_agent", request)).toMatchObject({
    code: "invalid_directory",
    message: expect.stringContaining("cwd"),
  });
  const { pid } = await admin.call("spawn_agent", { ...request, cwd: env.HOME });
  const { exitCode, all } = await server.stop();
  expect([exitCode, isAlive(pid), all]).toEqual([0, false, expect.stringContaining("ended, stopped")]);
});
