import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { alertsOf, nextNotice, runsOf, startRunner } from "../runner/harness.ts";
import { git, gitEnv } from "../runner/scratch.ts";
import { startBroker } from "../support/harness.ts";
import { call, createMachine, installPlugin, pluginTool, startModel } from "../support/real-clients/index.ts";

const examples = parse(readFileSync("profiles.example.yml", "utf8")).profiles;
/** The header with which every run token starts. */
const JWT_START = Buffer.from('{"alg":"HS256"}').toString("base64url");

/** alice's runner on a machine that has the real client, and her agent `lead`. */
async function machineWith(client, profiles, script) {
  const [broker, model] = await Promise.all([startBroker(), startModel(script)]);
  const machine = await createMachine(client, model.url);
  onTestFinished(async () => {
    model.stop();
    await machine.remove();
  });
  const alice = await broker.user("alice");
  const lead = await alice.agent("lead");
  const runner = await startRunner(broker.url, alice, profiles, { env: { ...gitEnv, ...machine.env }, grace: 10_000 });
  const spawn = (profile, task) => lead.call("spawn_agent", { profile, task, cwd: machine.folder });
  return { broker, model, machine, runner, alice, lead, spawn };
}

const brokerTool = ({ tools }, name) => tools.find((tool) => tool.endsWith(name));

function* doTheTask(request) {
  yield call(brokerTool(request, "claim_task"));
  yield call(brokerTool(request, "update_task"), { task_id: 1, status: "completed", result: "No problems" });
  return "Reviewed it";
}

// Each gives the client the user's own way into the broker, which a spawned agent must not get.
const header = (token) => `Authorization: Bearer ${token}`;
const addAsUser = {
  claude: (url, token) => [
    "mcp",
    "add",
    "--transport",
    "http",
    "--scope",
    "user",
    "mine",
    url,
    "--header",
    header(token),
  ],
  codex: (url) => ["mcp", "add", "mine", "--url", url, "--bearer-token-env-var", "BROKER_TOKEN"],
  gemini: (url, token) => ["mcp", "add", "--transport", "http", "--scope", "user", "mine", url, "-H", header(token)],
};

test.each(Object.keys(addAsUser))("%s, spawned from a profile, completes a task as itself alone", async (client) => {
  const fields = {
    client,
    model: "chosen-model",
    system_prompt: "Be terse.\nVery.",
    additional_instructions: 'Say "why".',
  };
  const { broker, model, machine, alice, lead, spawn } = await machineWith(client, { reviewer: fields }, doTheTask);
  await machine.run(client, addAsUser[client](`${broker.url}/mcp`, alice.token));
  await lead.call("create_task", { title: "Review" });

  const task = "/help --help; $(touch x)";
  await spawn("reviewer", task);
  const notice = await nextNotice(lead);
  expect(notice).toMatch(
    client === "claude"
      ? /completed\. Cost: \$0\.\d+\.\n\nResult:\nReviewed it$/
      : /completed\.\n\nResult:\nReviewed it$/,
  );
  const { task: done } = await lead.call("watch_task", { task_id: 1 });
  expect(done).toMatchObject({ status: "completed", assignee: "reviewer", result: "No problems" });

  const [{ tools, body, prompt }] = model.exchanges;
  expect(tools.filter((tool) => tool.endsWith("claim_task"))).toHaveLength(1);
  expect(prompt).toContain(task);
  for (const text of [fields.system_prompt, fields.additional_instructions]) {
    expect(body).toContain(JSON.stringify(text).slice(1, -1));
  }
  // Gemini CLI names the model in the address of its request.
  if (client !== "gemini") expect(JSON.parse(body).model).toBe("chosen-model");
  expect(existsSync(join(machine.folder, "x"))).toBe(false);
});

test("the example docs writer commits on its own branch, and can run nothing that its profile does not list", async () => {
  const { model, machine, alice, lead, spawn } = await machineWith("claude", examples, function* ({ body }) {
    const folder = /working directory: ([^\\]+)/.exec(body)[1];
    yield call("Write", { file_path: join(folder, "guide.md"), content: "A guide\n" });
    yield call("Write", { file_path: join(machine.home, "outside.md"), content: "x" });
    yield call("Bash", { command: "touch forbidden" });
    yield call("Bash", { command: "git add guide.md" });
    yield call("Bash", { command: "git commit -m Guide" });
    return "Written";
  });
  git(machine.folder, "init");
  git(machine.folder, "commit", "--allow-empty", "-m", "First");
  await spawn("docs-writer", "Write a guide");
  const notice = await nextNotice(lead);
  const [{ branch, commit, worktree }] = await runsOf(alice);

  expect(notice).toContain(`Branch ${branch}, commit ${commit}.`);
  const results = JSON.stringify(model.exchanges.at(-1).results);
  expect(git(machine.folder, "ls-tree", "--name-only", branch), results).toBe("guide.md");
  expect([worktree, existsSync(join(machine.home, "outside.md"))], results).toEqual([undefined, false]);
  expect(model.exchanges[0].tools).not.toContain("WebFetch");
});

test.each(["claude", "gemini"])("a task cannot make %s read a file by naming it after @", async (client) => {
  const { model, machine, lead, spawn } = await machineWith(client, { reader: { client } }, function* () {});
  writeFileSync(join(machine.folder, "notes.txt"), "kept private");
  const ways = [
    "@notes.txt",
    '@"notes.txt"',
    "x@notes.txt",
    "。@notes.txt",
    "\\@notes.txt",
    "\\\\@notes.txt",
    "@@notes.txt",
  ];
  await spawn("reader", ways.join(" and "));
  await nextNotice(lead);
  expect(model.exchanges[0].prompt).toContain("@notes.txt and");
  expect(model.exchanges[0].body).not.toContain("kept private");
});

test.each([true, false])(
  "an installed plugin gives a run no second identity (auto_register: %s)",
  async (registered) => {
    const reviewer = { auto_register: registered, allowed_tools: ["Bash"] };
    const { broker, model, machine, alice, lead, spawn } = await machineWith("claude", { reviewer }, function* () {
      yield call("Bash", { command: "env" });
      return registered ? (yield call("mcp__broker__register")).name : "nobody";
    });
    await installPlugin(machine, broker.url, alice.token);
    await spawn("reviewer", "Who are you?");
    expect(await nextNotice(lead)).toMatch(registered ? /Result:\nreviewer$/ : /Result:\nnobody$/);

    const names = async () => (await alice.call("list_peers", { include_left: true })).peers.map(({ name }) => name);
    expect(await names()).toEqual(registered ? ["lead", "reviewer"] : ["lead"]);
    const { tools, body } = model.exchanges.at(-1);
    expect(tools.filter((tool) => tool.startsWith(pluginTool("")))).toEqual([]);
    expect([body.includes("BROKER_RUN_ID="), body.includes(alice.token)]).toEqual([true, false]);

    // The same Claude Code, started by hand, does get an agent from the plugin.
    await machine.run("claude", ["-p"], { input: "Hello" });
    expect(await names()).toContain("alice-shop");
  },
);

const strictest = {
  claude: { permission_mode: "plan", allowed_tools: ["Read"] },
  codex: { permission_mode: "read-only" },
  gemini: { permission_mode: "plan", allowed_tools: ["read_file"] },
};

test.each(Object.keys(strictest))(
  "%s at its strictest has the broker, and leaves its token nowhere",
  async (client) => {
    let commandLines = "";
    const profiles = { careful: { client, ...strictest[client] } };
    const { machine, runner, lead, spawn } = await machineWith(client, profiles, function* (request) {
      commandLines += execaSync("ps", ["-Awwo", "args="]).stdout;
      return JSON.stringify(yield call(brokerTool(request, "send_message"), { to: "lead", content: "Here" }));
    });
    await spawn("careful", "Report");
    const notice = await nextNotice(lead);
    expect((await lead.call("poll_messages")).messages, notice).toMatchObject([{ from: "careful", content: "Here" }]);

    const { stdout } = await execa("grep", ["-rlF", JWT_START, machine.home, runner.folder], { reject: false });
    expect([stdout, commandLines.includes(JWT_START)]).toEqual(["", false]);
  },
);

test.each(["default", "plan"])("Gemini CLI in %s mode has no tool that changes its mode", async (permission_mode) => {
  const profiles = { careful: { client: "gemini", permission_mode } };
  const { model, lead, spawn } = await machineWith("gemini", profiles, function* () {});
  await spawn("careful", "Go");
  await nextNotice(lead);
  expect(model.exchanges[0].tools.filter((tool) => /plan_mode|^read_file/.test(tool))).toEqual(["read_file"]);
});

function* readForever() {
  for (;;) yield call("mcp__broker__poll_messages", { wait: 0.2 });
}

test("Claude Code ends at max_budget_usd, which raises an alert", async () => {
  const { alice, lead, spawn } = await machineWith("claude", { spender: { max_budget_usd: 0.001 } }, readForever);
  await spawn("spender", "Go on");
  expect(await nextNotice(lead)).toMatch(/went over its budget.* Cost: \$0\.00[1-9]/);
  expect(await alertsOf(alice)).toEqual(["run_over_budget"]);
});

test("a stopped Claude Code still reports its cost", async () => {
  const { model, lead, spawn } = await machineWith("claude", { spender: {} }, readForever);
  await spawn("spender", "Go on");
  await model.exchange(({ results }) => results.length > 0);
  await lead.call("stop_agent", { name: "spender" });
  expect(await nextNotice(lead)).toMatch(/was stopped.* Cost: \$0\.\d+/);
});
