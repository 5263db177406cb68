import { lstatSync, mkdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withBroker } from "../../src/clients/cli/connect/config-file.ts";
import { useBroker } from "../support/harness.ts";
import { loggedIn } from "./person.ts";

const broker = useBroker();
const URL = "http://127.0.0.1:8787";
const edit = (client, text) => withBroker(client, text, URL, "abk_new");

const saved = {
  gemini: '// mine\n{\n\t"n": 1.50, // café\n\t"mcpServers": {\n\t\t"a": { "command": "a" } // last\n\t}\n}\n',
  cursor: '{\n    "n": 12345678901234567890, // last\n}\n',
  codex: '# mine\nn = 1.0 # café\nwhen = 2027-01-01\n\n[mcp_servers.a]\nargs = [\n  ["x"],\n]\n\n[tui]\nx = 1',
};
const savings = {
  "as it is": (text) => text,
  "with CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "with a byte-order mark": (text) => `\ufeff${text}`,
};

test.each(Object.keys(saved).flatMap((client) => Object.keys(savings).map((how) => [client, how])))(
  "%s's settings, saved %s, keep every line",
  (client, how) => {
    const before = savings[how](saved[client]);
    const { text } = edit(client, before);
    expect(text).toContain("Bearer abk_new");
    expect(text.split(/\r?\n/)).toEqual(expect.arrayContaining(before.split(/\r?\n/)));
    expect(/(?<!\r)\n/.test(text)).toBe(how !== "with CRLF");
    expect(edit(client, text).text).toBe(text);
  },
);

test("any JSON settings gain the entry and nothing else", () => {
  const settings = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }));
  fc.assert(
    fc.property(settings, fc.constantFrom("", "\t", "    "), (value, indent) => {
      const before = JSON.stringify(value, null, indent);
      const { mcpServers, ...rest } = JSON.parse(edit("cursor", before).text);
      expect(rest).toEqual(JSON.parse(before));
      expect(mcpServers).toEqual({ broker: { url: `${URL}/mcp`, headers: { Authorization: "Bearer abk_new" } } });
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("an entry for this broker keeps its name and options, and a namesake is left alone", () => {
  const mine =
    '[mcp_servers."team"]\nurl = "http://localhost:8787/mcp"\nbearer_token_env_var = "T"\ntool_timeout_sec = 90\n';
  const { name, text } = edit("codex", `${mine}[mcp_servers.team.tools.register]\napproval_mode = "approve"\n`);
  expect(name).toBe("team");
  expect(text).toMatch(/tool_timeout_sec = 90[\s\S]*approval_mode/);
  expect(text).not.toContain("bearer_token_env_var");
  expect(edit("gemini", '{"mcpServers": {"broker": {"command": "stocks"}}}').name).toBe("broker-2");
});

test.each([
  ["cursor", "", "abk_new"],
  ["gemini", "// nothing yet", "// nothing yet\n{"],
  ["codex", "", "[mcp_servers.broker]"],
])("%s with the settings %j gets an entry", (client, before, after) => {
  expect(edit(client, before).text).toContain(after);
});

test.each([
  ["cursor", '{\n"a": secret\n}', "line 2"],
  ["cursor", "[]", "no place"],
  ["gemini", '{"mcpServers": {}, "mcpServers": {}}', "repeated"],
  ["codex", "a = 1\nb = secret", "line 2"],
  ["codex", 'mcp_servers = { a = { command = "a" } }', "inline"],
])("%s with the settings %j is refused", (client, before, why) => {
  expect(() => edit(client, before)).toThrow(why);
});

test("connect writes through a link, privately, and makes one token however often it runs", async () => {
  const team = await broker.workspace();
  const me = loggedIn(broker, team.admin);
  const [link, file] = [join(me.home, ".cursor/mcp.json"), join(me.home, "dotfile")];
  mkdirSync(join(me.home, ".cursor"));
  symlinkSync(file, link);
  writeFileSync(file, "{ broken");
  expect(await me.fails(["connect", "cursor"])).toContain("was left alone");
  expect([me.read("dotfile"), (await team.admin.call("list_tokens")).tokens.length]).toEqual(["{ broken", 1]);

  writeFileSync(file, "{}");
  expect(await me.ok(["connect", "cursor"])).not.toContain("abk_");
  await me.ok(["connect", "cursor"]);
  expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o600]);
  const token = JSON.parse(me.read("dotfile")).mcpServers.broker.headers.Authorization.slice("Bearer ".length);
  expect(await broker.withToken(token).call("whoami")).toMatchObject({ user: "admin", scope: "agent" });
  expect((await team.admin.call("list_tokens")).tokens).toHaveLength(2);
});
