import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { parseProfiles, profilesReader } from "../../src/clients/runner/profiles-file.ts";
import { scratch } from "./scratch.ts";

const example = readFileSync("profiles.example.yml", "utf8");
const parse = (text) => parseProfiles(Buffer.from(text));
const one = (...lines) => parse(`profiles:\n  helper:\n${lines.map((line) => `    ${line}\n`).join("")}`).entries[0];

test("the example file holds four working profiles that only their owner can start", () => {
  const { entries } = parse(example);
  expect(entries.map(({ name, error, profile }) => [name, error, profile.allow])).toEqual(
    ["reviewer", "tester", "security-auditor", "docs-writer"].map((name) => [name, undefined, []]),
  );
});

const savedWith = {
  "a byte order mark and CRLF": `\uFEFF${example.replaceAll("\n", "\r\n")}`,
  "CR line ends": example.replaceAll("\n", "\r"),
  "UTF-16": Buffer.from(`\uFEFF${example}`, "utf16le"),
  "big-endian UTF-16": Buffer.from(`\uFEFF${example}`, "utf16le").swap16(),
  "wider indents": example.replace(/^ +/gm, "$&$&"),
  "no-break spaces": example.replace(/^ +(\w+: )?/gm, (start) => start.replaceAll(" ", "\u00a0")),
  "a document marker": `---\n${example}`,
  "lists on one line": example.replaceAll("[Read, Grep, Glob]", "Read, Grep, Glob"),
  "yes for true": example.replace("worktree: true", "worktree: Yes"),
  "quoted dollars": example.replace("max_budget_usd: 5", 'max_budget_usd: "$5.00"'),
};

test.each(Object.keys(savedWith))("the example file loads the same with %s", (way) => {
  expect(parse(savedWith[way])).toEqual(parse(example));
});

test("a file in another encoding is refused with its line", () => {
  const bytes = Buffer.from("profiles:\n  a:\n    description: café\n", "latin1");
  expect(parseProfiles(bytes)).toEqual({ entries: [], error: "line 3 is not UTF-8; save the file as UTF-8" });
});

test.each([
  ["profiles:\n\ta: {}\n", /Tabs.*line 2/],
  ["```yaml\nprofiles:\n  a: {}\n```\n", /Markdown fence/],
  ["reviewer:\n  model: sonnet\n", /must have a line profiles:/],
  ["profiles:\nreviewer:\n  model: sonnet\n", /indented under profiles:/],
  ["profiles:\n  - name: a\n", /name indented under it/],
  ["profiles:\n  a: {}\nprofiles:\n  b: {}\n", /twice/],
])("a file that cannot be read offers nothing and says why: %j", (text, error) => {
  expect(parse(text)).toEqual({ entries: [], error: expect.stringMatching(error) });
});

test.each([
  [["max_instance: 2"], "unknown field max_instance (the nearest is max_instances)"],
  [["max_budget_usd: 2,50"], "max_budget_usd must be dollars"],
  [["max_budget_usd: 1.000"], "max_budget_usd must be dollars"],
  [["max_instances: 0"], "max_instances must be a whole number"],
  [["timeout_seconds: 10m"], "timeout_seconds must be a whole number"],
  [["worktree: maybe"], "worktree must be true or false"],
  [["model: “sonnet”"], "curly quotes"],
  [["model: a", "model: b"], "model is given twice"],
  [["role: all"], "role is a reserved word"],
  [["working_directory: code"], "must be a full path"],
  [["permission_mode: yolo"], "permission_mode must be one of default, acceptEdits"],
  [["client: command"], "needs a command"],
  [["client: command", "command: node agent.js"], "must be a list of arguments"],
  [["command: [ls]"], "command cannot be enforced by client claude"],
  [["client: codex", "allowed_tools: Read"], "allowed_tools cannot be enforced by client codex"],
  [["client: gemini", "max_budget_usd: 1"], "max_budget_usd cannot be enforced by client gemini"],
  [["client: command", "command: [ls]", "model: x"], "model cannot be enforced by client command"],
  [["on_demand: true"], "on_demand needs daily_budget_usd"],
  [["on_demand: true", "daily_budget_usd: 1", "auto_register: no"], "on_demand needs auto_register"],
])("a profile with %j carries its error", (lines, error) => {
  expect(one(...lines).error).toContain(error);
});

test("names that clash, are reserved or have lost their indent spoil only themselves", () => {
  const { entries } = parse("profiles:\n  a: {}\n  A: {}\n  me: {}\n  good: {}\nstray:\n  model: x\n");
  expect(entries.filter(({ error }) => !error).map(({ name }) => name)).toEqual(["good"]);
  expect(entries).toHaveLength(5);
});

test("values are read as people mean them", () => {
  const tools = one("allowed_tools: Read Grep, Bash(git log --format=%h,%s *)", "model: 4.10", "allow: user:bob, eve");
  expect(tools.profile).toMatchObject({
    allowed_tools: ["Read", "Grep", "Bash(git log --format=%h,%s *)"],
    model: "4.10",
    allow: ["bob", "eve"],
  });
  expect(one("client: Command", "command: [sleep, 010, true]").profile.command).toEqual(["sleep", "010", "true"]);
  expect(one("working_directory: ~", "allow: null", "directories: ~/a b").profile).toMatchObject({
    working_directory: homedir(),
    allow: [],
    directories: [join(homedir(), "a b")],
  });
});

test("profiles can share fields through an anchor", () => {
  const { entries } = parse("base: &base\n  model: opus\nprofiles:\n  a:\n    <<: *base\n    role: tester\n");
  expect(entries).toEqual([{ name: "a", profile: expect.objectContaining({ model: "opus", role: "tester" }) }]);
});

test("whatever one profile holds, its neighbour loads", () => {
  const field = fc.constantFrom("allow", "command", "directories", "allowed_tools", "role", "client", "worktree", "x");
  const garbage = fc.oneof(fc.jsonValue(), fc.dictionary(field, fc.jsonValue()));
  fc.assert(
    fc.property(garbage, (odd) => {
      const { entries } = parse(stringify({ profiles: { odd, good: { model: "opus" } } }));
      expect(entries[1]).toEqual({ name: "good", profile: expect.objectContaining({ model: "opus" }) });
    }),
    { seed: 5, numRuns: 200 },
  );
});

test("the file is read again when it appears, changes or goes", () => {
  const path = join(scratch(), "profiles.yml");
  const read = profilesReader(path);
  const names = () => read().entries.map(({ name }) => name);
  expect(names()).toEqual([]);
  writeFileSync(path, "profiles: {a: {}}");
  expect(names()).toEqual(["a"]);
  expect(read()).toBe(read());
  writeFileSync(path, "profiles: {bb: {}}");
  expect(names()).toEqual(["bb"]);
  rmSync(path);
  expect(names()).toEqual([]);
});
