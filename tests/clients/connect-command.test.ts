import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bin, root } from "../process/program.ts";
import { startBroker } from "../support/harness.ts";
import { call, use } from "../support/real-clients/index.ts";
import { withModel } from "./team.ts";

/** Alice, who has joined on a machine with a real client. */
async function joined(client, script) {
  const broker = await startBroker();
  const machine = await (await withModel(script)).machineWith(client);
  const cli = (...args) => machine.run(process.execPath, [bin, ...args], { reject: false, all: true });
  await cli("join", (await broker.admin.call("create_invite", { user: "alice" })).url);
  const mail = async () => (await broker.admin.as("me").call("poll_messages")).messages;
  return { broker, machine, cli, mail };
}

const others = {
  codex: { prefix: "mcp__broker.", run: ["exec", "--skip-git-repo-check", "say hello"] },
  gemini: { prefix: "mcp_broker_", run: ["--allowed-mcp-server-names", "broker", "-p", "say hello"] },
};

test.each(Object.keys(others))("after connect, %s reaches the broker with no variable set", async (client) => {
  const { prefix, run } = others[client];
  const { machine, cli, mail } = await joined(client, function* () {
    yield call(`${prefix}register`, { name: client });
    return JSON.stringify(yield call(`${prefix}send_message`, { to: "user:admin", content: "hello" }));
  });
  expect(await cli("connect", client)).toMatchObject({ exitCode: 0 });
  const { stdout } = await machine.run(client, run);
  expect(await mail(), stdout).toMatchObject([{ from: client, owner: "alice" }]);
});

test("connect claude replaces manual entries and an older copy with the plugin, and repairs what doctor finds", async () => {
  const { broker, machine, cli, mail } = await joined("claude", function* () {
    yield use("send_message", { to: "user:admin", content: "hello" });
  });
  const claude = (...args) => machine.run("claude", args);
  const plugin = async () =>
    JSON.parse((await cli("doctor", "--json")).stdout).checks.find(({ name }) => name === "plugin");
  await claude("mcp", "add", "--transport", "http", "--scope", "user", "team", `${broker.url}/mcp`);
  await claude("mcp", "add", "--transport", "http", "here", `${broker.url}/mcp/`);
  await claude("mcp", "add", "--scope", "user", "unrelated", "true");
  const older = join(machine.home, "older");
  for (const folder of ["plugin", ".claude-plugin"])
    cpSync(join(root, folder), join(older, folder), { recursive: true });
  await claude("plugin", "install", "broker", "--marketplace", older);

  const connected = await cli("connect", "claude", "--json");
  expect(connected.exitCode, connected.all).toBe(0);
  expect(JSON.parse(connected.stdout).removed).toEqual(["team", "here"]);
  const settings = JSON.parse(readFileSync(join(machine.home, ".claude/.claude.json"), "utf8"));
  expect(Object.keys(settings.mcpServers)).toEqual(["unrelated"]);
  expect(await plugin()).toMatchObject({ state: "ok" });

  const { tokens } = await broker.admin.call("list_tokens");
  await broker.admin.call("revoke_token", { id: tokens.find(({ label }) => label.startsWith("claude")).id });
  expect(await plugin()).toMatchObject({ state: "failed", detail: expect.stringContaining("revoked") });
  await claude("plugin", "disable", "broker@agent-broker");
  expect(await cli("connect", "claude")).toMatchObject({ exitCode: 0 });
  await claude("-p", "say hello", "--allowedTools", "mcp__plugin_broker_broker");
  expect(await mail()).toMatchObject([{ owner: "alice", content: "hello" }]);
});
