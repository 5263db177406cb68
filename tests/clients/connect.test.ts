import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { operations } from "../../src/features/index.ts";
import { newUser, serve, call as viaRest } from "../process/program.ts";
import { startBroker } from "../support/harness.ts";
import { connectMcp } from "../support/mcp-clients.ts";
import { call } from "../support/real-clients/index.ts";
import { withModel } from "./team.ts";

test("Claude Code, added with the line that serve prints, reaches another user waiting on another instance", async () => {
  const env = newUser();
  const first = await serve(env);
  const second = await serve(env);
  const admin = { url: first.url, token: readFileSync(join(env.BROKER_DATA_DIR, "admin-token"), "utf8").trim() };
  const bob = await connectMcp("2025-11-25", second.url, (await viaRest(admin, "create_token", { user: "bob" })).token);
  await bob.call("register", { name: "frontend" });

  const { machineWith } = await withModel(function* () {
    const { as } = yield call("mcp__broker__register", { name: "backend" });
    yield call("mcp__broker__send_message", { as, to: "frontend", content: "GET /users is live" });
  });
  const machine = await machineWith("claude");
  await machine.run("sh", ["-c", /^claude mcp add .*/m.exec(first.output)[0]]);
  const waiting = bob.call("poll_messages", { wait: 50 });
  await machine.run("claude", ["-p", "tell frontend", "--allowedTools", "mcp__broker"]);
  expect((await waiting).messages).toMatchObject([{ from: "backend", owner: "admin", content: "GET /users is live" }]);
});

const others = {
  codex: { prefix: "mcp__broker.", run: ["exec", "--skip-git-repo-check", "say hello"] },
  gemini: { prefix: "mcp_broker_", run: ["--allowed-mcp-server-names", "broker", "-p", "say hello"] },
};

test.each(Object.keys(others))("%s, added as the docs say, lists every tool and sends with no `as`", async (client) => {
  const { prefix, run } = others[client];
  const broker = await startBroker();
  const alice = await broker.user("alice");
  const { model, machineWith } = await withModel(function* () {
    yield call(`${prefix}register`, { name: client });
    return JSON.stringify(yield call(`${prefix}send_message`, { to: "user:alice", content: "hello" }));
  });
  const machine = await machineWith(client);
  const env = { BROKER_URL: broker.url, BROKER_TOKEN: alice.token };
  const line = new RegExp(`^${client} mcp add .*`, "m").exec(readFileSync("docs/clients.md", "utf8"))[0];
  await machine.run("sh", ["-c", line], { env });
  const { stdout } = await machine.run(client, run, { env });

  expect((await alice.as("me").call("poll_messages")).messages, stdout).toMatchObject([{ from: client }]);
  const tools = operations.filter(({ tool }) => tool).map(({ name }) => prefix + name);
  expect(model.exchanges[0].tools).toEqual(expect.arrayContaining(tools));
});
