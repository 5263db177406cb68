import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import postgres from "postgres";
import { expect, inject, onTestFinished, test } from "vitest";
import { agentBroker, call, newUser, serve } from "../process/program.ts";
import { postgresPid, postgresRuns } from "../process/scratch.ts";

const savedLoginPath = (output) => /logged in as admin \((.+)\)/.exec(output)[1];
const savedLogin = (output) => JSON.parse(readFileSync(savedLoginPath(output), "utf8"));

async function emptyDatabase() {
  const sql = postgres(inject("postgresUrl"), { max: 1 });
  const name = `serve_${crypto.randomUUID().slice(0, 8)}`;
  await sql`create database ${sql(name)}`;
  onTestFinished(() => sql`drop database ${sql(name)} with (force)`.finally(() => sql.end()));
  const url = new URL(inject("postgresUrl"));
  url.pathname = name;
  return url.href;
}

test("the first start hands out access, a later one keeps it out of the log, and both stop their database", async () => {
  const env = newUser();
  const first = await serve(env);
  expect(first.output).toContain(`claude mcp add --transport http --scope user broker ${first.url}/mcp --header`);
  expect(await call(first, "whoami")).toMatchObject({ user: "admin", workspace: "default", scope: "agent" });
  const login = savedLogin(first.output);
  expect(await call(login, "whoami")).toMatchObject({ user: "admin", scope: "admin" });
  const tokenFiles = ["admin-token", "agent-token"].map((name) => join(env.BROKER_DATA_DIR, name));
  for (const file of [savedLoginPath(first.output), ...tokenFiles]) expect(statSync(file).mode & 0o777).toBe(0o600);

  const ended = await first.stop("SIGINT");
  expect(ended.exitCode).toBe(0);
  expect(ended.all).not.toContain(login.token);
  expect(postgresRuns(env.BROKER_DATA_DIR)).toBe(false);

  const second = await serve(env);
  expect(await call({ url: second.url, token: first.token }, "whoami")).toMatchObject({ scope: "agent" });
  expect(savedLogin(second.output)).toEqual({ url: second.url, token: login.token });
  const { exitCode, all } = await second.stop("SIGTERM");
  expect(exitCode).toBe(0);
  expect(all).not.toContain(first.token);
  expect(all).not.toContain(login.token);
  expect(postgresRuns(env.BROKER_DATA_DIR)).toBe(false);
});

test("a killed broker's database is adopted, and others that use the folder come and go without harm", async () => {
  const env = newUser();
  const killed = await serve(env);
  const orphan = postgresPid(env.BROKER_DATA_DIR);
  await killed.stop("SIGKILL");

  const heir = await serve(env);
  const [sibling, minted] = await Promise.all([serve(env), agentBroker(["admin-token"], env)]);
  await heir.stop();
  expect(postgresPid(env.BROKER_DATA_DIR)).toBe(orphan);
  expect(await call({ url: sibling.url, token: killed.token }, "whoami")).toMatchObject({ scope: "agent" });
  expect(await call({ url: sibling.url, token: minted.stdout }, "whoami")).toMatchObject({ scope: "admin" });
  await sibling.stop();
  expect(postgresRuns(env.BROKER_DATA_DIR)).toBe(false);
});

test("a restart replaces a revoked token, and leaves a login to another broker alone", async () => {
  const env = newUser();
  const first = await serve(env);
  const login = savedLogin(first.output);
  const { tokens } = await call(login, "list_tokens");
  await call(login, "revoke_token", { id: tokens.find((token) => token.scope === "agent").id });
  await first.stop();
  const team = { url: "https://broker.example", token: "the team's" };
  writeFileSync(savedLoginPath(first.output), JSON.stringify(team));

  const second = await serve(env);
  const token = readFileSync(join(env.BROKER_DATA_DIR, "agent-token"), "utf8").trim();
  expect(await call({ url: second.url, token }, "whoami")).toMatchObject({ scope: "agent" });
  expect(second.output).not.toContain(token);
  expect(savedLogin(first.output)).toEqual(team);
});

test("SIGTERM answers an open wait before the process ends", async () => {
  const env = { ...newUser(), DATABASE_URL: await emptyDatabase(), BROKER_ADMIN_TOKEN: "a-token-of-24-characters" };
  const server = { ...(await serve(env)), token: env.BROKER_ADMIN_TOKEN };
  await call(server, "register", { name: "bob" });
  const { message_id } = await call(server, "send_message", { as: "me", to: "bob", content: "hi" });
  // A poll acknowledges before it waits, so an emptied inbox shows that the wait is open.
  const wait = call(server, "poll_messages", { as: "bob", ack: [message_id], wait: 50 });
  await expect
    .poll(() => call(server, "heartbeat", { as: "bob" }), { timeout: 10_000 })
    .toMatchObject({ unread_count: 0 });

  expect((await server.stop("SIGTERM")).exitCode).toBe(0);
  expect(await wait).toMatchObject({ messages: [] });
});

test("with DATABASE_URL no secret is printed or saved, and admin-token prints a token alone", async () => {
  const env = { ...newUser(), DATABASE_URL: await emptyDatabase() };
  const minted = await agentBroker(["admin-token"], env);
  const server = await serve(env);
  expect(await call({ url: server.url, token: minted.stdout }, "whoami")).toMatchObject({ scope: "admin" });
  const { token } = JSON.parse((await agentBroker(["admin-token", "--json"], env)).stdout);
  expect(await call({ url: server.url, token }, "whoami")).toMatchObject({ scope: "admin" });
  expect((await server.stop()).all).not.toMatch(/Bearer|postgres:\/\//);
  expect(readdirSync(env.HOME)).toEqual([]);
});

test("a port in use is named in one line", async () => {
  const other = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => other.close());
  await once(other, "listening");
  const PORT = String(other.address().port);
  const { exitCode, stderr } = await agentBroker(["serve"], {
    ...newUser(),
    PORT,
    DATABASE_URL: await emptyDatabase(),
  });
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(new RegExp(`^.*${PORT}.*PORT.*$`));
});

test("a database that cannot be reached is named in one line, without its password", async () => {
  const env = newUser();
  const DATABASE_URL = `postgres://me:hunter2@${encodeURIComponent(env.HOME)}/broker`;
  const { exitCode, stderr, all } = await agentBroker(["serve"], { ...env, DATABASE_URL });
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/^.*DATABASE_URL.*$/);
  expect(all).not.toContain("hunter2");
});

test.each([
  ["serve", { PORT: "eighty" }, /^Bad setting PORT: .*$/],
  ["serve", { DATABASE_URL: "postgres://127.0.0.1:0/word@127.0.0.1/broker" }, /^Bad setting DATABASE_URL: .*%2F.*$/],
  ["admin-token", {}, /^There is no database in .*$/],
])("%s with %o says what is wrong, and creates nothing", async (command, settings, message) => {
  const env = { ...newUser(), ...settings };
  const { exitCode, all } = await agentBroker([command], env);
  expect(exitCode).toBe(1);
  expect(all).toMatch(message);
  expect(readdirSync(env.HOME)).toEqual([]);
});
