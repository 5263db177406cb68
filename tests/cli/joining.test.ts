import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bin } from "../process/program.ts";
import { useBroker } from "../support/harness.ts";
import { loggedIn, person } from "./person.ts";

const broker = useBroker();
const LOGIN = ".config/agent-broker/login.json";

test("the program loads no other file before it knows the command", () => {
  const imported = [...readFileSync(bin, "utf8").matchAll(/^import [^;]*?"([^"]+)";/gm)].map(([, name]) => name);
  expect(imported).toContain("node:fs");
  expect(imported.filter((name) => !name.startsWith("node:"))).toEqual([]);
});

test("an invite's line logs in once, privately, and says when only this machine can use it", async () => {
  const { admin } = await broker.workspace();
  const { stdout, stderr } = await loggedIn(broker, admin).start(["invite", "ben"]);
  expect(stderr).toContain("BROKER_PUBLIC_URL");
  const [, url] = /agent-broker join "(.*)"/.exec(stdout);

  const ben = person();
  writeFileSync(join(ben.home, ".config"), "in the way");
  expect(await ben.fails(["join", url])).toContain(".config");
  const elsewhere = person();
  const said = await elsewhere.ok(["join"], { input: `<${url}>.\r\n` });
  expect(said).toContain("as ben");
  expect(said).not.toContain("abk_");
  expect(statSync(join(elsewhere.home, LOGIN)).mode & 0o777).toBe(0o600);
  expect(await elsewhere.json(["status"])).toMatchObject({ user: "ben", scope: "agent" });
  expect(await elsewhere.fails(["join", url])).toContain("Ask for a new one");
});

test("login saves only a token that works, and keeps the login it replaces", async () => {
  const team = await broker.workspace();
  const [ann, me] = [await team.user("ann"), person()];
  await me.ok(["login", `${broker.url}/mcp`], { env: { BROKER_TOKEN: team.admin.token } });
  expect(await me.fails(["login", broker.url], { input: "abk_wrong" })).toContain("does not accept the token");
  expect(await me.ok(["login", broker.url], { input: `\ufeff${ann.token}\r\n` })).toContain("as ann");
  expect(me.read(LOGIN)).toContain(ann.token);
  expect(me.read(`${LOGIN}.previous`)).toContain(team.admin.token);
});

test("tokens are created, listed and revoked, and doctor names a revoked one", async () => {
  const admin = loggedIn(broker, (await broker.workspace()).admin);
  const token = await admin.ok(["token", "create", "--user", "ci", "--label", "nightly", "--expires-in-days", "2"]);
  expect(await admin.ok(["token", "list"])).toMatch(/^2 +ci +agent .*nightly$/m);

  const ci = person({ BROKER_URL: broker.url, BROKER_TOKEN: token, PATH: "" });
  const states = ({ checks }) => checks.map(({ name, state }) => `${name} ${state}`);
  expect(states(await ci.json(["doctor"]))).toEqual(["url ok", "token ok", "push ok", "plugin note", "runner note"]);
  await admin.ok(["token", "revoke", "2"]);
  expect(await ci.fails(["doctor"])).toMatch(/^token +failed .*agent-broker login/m);
});

test("pause, resume, open and reset reach the broker, and reset needs its confirmation", async () => {
  const team = await broker.workspace();
  await team.admin.agent("alice");
  const admin = loggedIn(broker, team.admin);
  await admin.ok(["pause", "alice"]);
  await team.admin.call("pause");
  expect(await admin.ok(["status"])).toMatch(/workspace is paused.*^alice +admin +peer +paused/ms);
  expect(await admin.json(["resume", "alice"])).toEqual({ paused: false, agent: "alice" });
  expect(await admin.ok(["open"])).toContain(`${broker.url}/#`);
  expect(await admin.fails(["reset"])).toContain(`--confirm ${team.name}`);
  expect((await team.admin.call("list_peers")).peers).toHaveLength(1);
  await admin.ok(["reset", "--confirm", team.name]);
  expect((await team.admin.call("list_peers")).peers).toEqual([]);
});
