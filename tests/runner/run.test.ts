import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readProfile } from "../../src/clients/runner/profile.ts";
import { startRun } from "../../src/clients/runner/run.ts";
import { createWarden } from "../../src/clients/runner/warden.ts";
import { git, gitEnv, isAlive, node, scratch } from "./scratch.ts";

async function start(command, { fields = {}, folder = scratch(), env = gitEnv, task = "go", token } = {}) {
  const warden = createWarden(200);
  onTestFinished(warden.close);
  const { profile } = readProfile("helper", { client: "command", command, ...fields });
  const order = { run_id: 7, ticket: "abcdef", name: "helper", spawned_by: "lead", task, token };
  const machine = { url: "http://broker.example", env, stateFolder: scratch(), warden, grace: 200 };
  return startRun({ order, profile, folder }, machine);
}
const run = async (...args) => (await start(...args)).ended;

test("the child gets its own token, and nothing of the runner's token, database or window", async () => {
  const kept = { HOME: "/nowhere", CLAUDE_CONFIG_DIR: "/config", CLAUDE_CODE_USE_BEDROCK: "1", ANTHROPIC_API_KEY: "k" };
  const dropped = `BROKER_TOKEN BROKER_ADMIN_TOKEN DATABASE_URL PGPASSWORD CLAUDECODE CLAUDE_PID CLAUDE_CODE_SESSION_ID
    CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN CLAUDE_CODE_ENTRYPOINT CLAUDE_PLUGIN_OPTION_TOKEN`;
  const env = { ...kept, ...Object.fromEntries(dropped.split(/\s+/).map((name) => [name, "secret"])) };
  const { result } = await run(node("console.log(JSON.stringify(process.env))"), { env, token: "its-own" });
  expect(JSON.parse(result)).toMatchObject({ ...kept, BROKER_URL: "http://broker.example", BROKER_TOKEN: "its-own" });
  expect(result).not.toContain("secret");
});

test("a task that looks like options and shell is only text", async () => {
  const folder = scratch();
  const task = "--help; $(touch x) `touch y` สวัสดี";
  expect(await run(["cat"], { folder, task })).toMatchObject({ status: "completed", result: task });
  expect(readdirSync(folder)).toEqual([]);
});

test("a child that floods its output and never reads its task still gives the end of both streams", async () => {
  const flood = `for (const out of [process.stdout, process.stderr]) out.write("x".repeat(9e6) + "end"); process.exitCode = 3`;
  const { status, exit_code, result, stderr } = await run(node(flood), { task: "t".repeat(200_000) });
  expect([status, exit_code, result.slice(-4), stderr.slice(-4), stderr.length]).toEqual([
    "failed",
    3,
    "xend",
    "xend",
    2000,
  ]);
});

test("a stop ends children that ignore it, and those that moved to a group of their own", async () => {
  const folder = scratch();
  const stubborn = ["sh", "-c", 'trap "" TERM; echo $$ >> pids; while :; do sleep 1; done'];
  const parent = `process.on("SIGTERM", () => {}); const [program, ...args] = ${JSON.stringify(stubborn)};
    for (const detached of [true, false]) child_process.spawn(program, args, { detached })`;
  const { pid, stop, ended } = await start(node(parent), { folder });
  const pids = () => readFileSync(join(folder, "pids"), "utf8").trim().split("\n");
  await expect.poll(pids, { timeout: 10_000 }).toHaveLength(2);
  stop();
  expect(await ended).toMatchObject({ status: "stopped", signal: "SIGKILL" });
  expect([pid, ...pids()].filter(isAlive)).toEqual([]);
});

test("what a finished child left running neither survives nor holds up its result", async () => {
  const { status, result } = await run(["sh", "-c", "sleep 600 & echo $!"]);
  expect([status, isAlive(Number(result))]).toEqual(["completed", false]);
});

function repository() {
  const repo = scratch();
  mkdirSync(join(repo, "api"));
  writeFileSync(join(repo, "api/a.txt"), "a");
  git(repo, "init");
  git(repo, "config", "status.showUntrackedFiles", "no");
  git(repo, "add", ".");
  git(repo, "commit", "-m", "First");
  const work = (script) => run(["sh", "-c", script], { folder: join(repo, "api"), fields: { worktree: "true" } });
  return { repo, work };
}

test("committed work stays on the run's branch, and its worktree goes", async () => {
  const { repo, work } = repository();
  const { branch, commit, worktree, result } = await work("echo b > a.txt; git commit -qam Second; pwd");
  expect([git(repo, "rev-parse", branch), git(repo, "show", `${branch}:api/a.txt`)]).toEqual([commit, "b"]);
  expect([worktree, existsSync(result), readFileSync(join(repo, "api/a.txt"), "utf8")]).toEqual([
    undefined,
    false,
    "a",
  ]);
});

test.each([
  ["a changed file", "echo b > a.txt", "a.txt"],
  ["a new file", "echo b > new.txt; exit 1", "new.txt"],
  ["a commit on no branch", "git checkout -q --detach; echo b > a.txt; git commit -qam Second", "a.txt"],
])("a worktree with %s is kept", async (_what, script, file) => {
  const { worktree } = await repository().work(script);
  expect(readFileSync(join(worktree, "api", file), "utf8")).toBe("b\n");
});

test("a worktree outside a repository is refused", async () => {
  await expect(start(["true"], { fields: { worktree: "true" } })).rejects.toMatchObject({ code: "invalid_directory" });
});

test("a mistake in Gemini CLI's settings is reported by its line, and the caller sees nothing of the file", async () => {
  const home = scratch();
  mkdirSync(join(home, ".gemini"));
  writeFileSync(join(home, ".gemini", "settings.json"), '\ufeff{ // mine\n"apiKey": secret }');
  await expect(start(undefined, { fields: { client: "gemini" }, env: { HOME: home } })).rejects.toThrow(
    /^Could not start gemini: in its settings.json, line 2 is not valid JSON\.$/,
  );
});
