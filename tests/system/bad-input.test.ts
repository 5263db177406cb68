import fc from "fast-check";
import { expect, test } from "vitest";
import { inputSchema } from "../../src/dispatch/input-schema.ts";
import { operations } from "../../src/features/index.ts";
import { bin, newUser, run, whenServing } from "../process/program.ts";
import { createDatabase } from "../support/database.ts";
import { candidates, examplesOf } from "../support/examples.ts";
import { ADMIN_TOKEN, restCaller } from "../support/harness.ts";

const HEAP_MB = 128;
/** Generous for a busy machine, and far below what quadratic work on a megabyte takes. */
const QUICK_MS = 4000;

const json = JSON.stringify;
const list = (item, count) => `[${Array(count).fill(item).join()}]`;
const nested = (depth) => `${'{"a":['.repeat(depth)}${"]}".repeat(depth)}`;

/** All values are JSON text, since some are too deep to be written from an object. */
const numbers = ["0", "-1", "0.5", "1e-300", "2147483648", "9007199254740991", "1e308", "1e999", '"#99999999999"'];
const texts = ["", " ", "\0", "\ud800", "__proto__", "constructor", "%_\\'", "../..", "user:", "role:", "#", "İß"];
const times = ["0000-01-01", "9999-12-31T23:59:59-23:59", "0000-01-01T00:00:00+23:59", "2027-02-30"];
const strangers = [
  "null",
  "true",
  "[]",
  "[null]",
  "{}",
  '{"__proto__":1,"toString":1,"\\u0000":"\\ud800"}',
  nested(15),
];
const huge = [nested(100_000), json(nested(20_000)), list("0", 400_000), json("a".repeat(1_100_000))];

/** Values at and beyond the bounds that a schema states, and of the shapes that make patterns slow. */
function edgesOf(schema, depth = 0) {
  if (schema.type === "integer" || schema.type === "number") return numbers;
  if (schema.type === "array") {
    const items = edgesOf(schema.items ?? {}, depth + 1);
    const most = schema.maxItems ?? 1000;
    return [...items.map((item) => `[${item}]`), list(items[0], most), list(items[0], most + 1)];
  }
  if (schema.type === "object") {
    const [example] = candidates(schema, ["example"]);
    return Object.entries(schema.properties ?? {}).flatMap(([name, inner]) =>
      edgesOf(inner, depth + 1).map((value) => withValues(example, { [name]: value })),
    );
  }
  if (schema.type === "boolean" || schema.enum) return ['"constructor"'];
  const most = schema.maxLength ?? 32_000;
  const long = ["a", "𝒜", "@a ", "a/", " "].map((unit) => unit.repeat(most / [...unit].length));
  const over = ["a", " ", "/"].map((unit) => `https://${unit.repeat(depth > 0 ? most : 300_000)}!`);
  return [...texts, ...times, ...long, ...over].map((text) => json(text));
}

function withValues(example, values) {
  const all = { ...Object.fromEntries(Object.entries(example).map(([name, value]) => [name, json(value)])), ...values };
  return `{${Object.entries(all).map(([name, value]) => `${json(name)}:${value}`)}}`;
}

test("no input to any operation brings an internal error, a crash or a slow answer", async () => {
  const settings = { DATABASE_URL: (await createDatabase()).url, BROKER_ADMIN_TOKEN: ADMIN_TOKEN };
  const env = { ...newUser(), ...settings, BROKER_RATE_LIMIT: "0" };
  const server = await whenServing(run([process.execPath, `--max-old-space-size=${HEAP_MB}`, bin, "serve"], env));
  const caller = (token, base) => restCaller(() => server.url, token, base);
  let workspaces = 0;

  /** One of each thing, so that arguments get past "not found". */
  async function newWorkspace() {
    const { token } = await caller(ADMIN_TOKEN).call("create_workspace", { name: `w${++workspaces}` });
    const agent = caller(token, { as: "example" });
    await caller(token).call("register", { name: "example" });
    await agent.call("create_channel", { name: "example" });
    await agent.call("send_message", { to: "example", content: "example" });
    await agent.call("create_task", { title: "example" });
    return token;
  }

  const codes = new Set();
  const faults = [];
  for (const operation of operations) {
    const { name } = operation;
    let token = await newWorkspace();
    async function send(args, mcp = false) {
      const started = performance.now();
      const response = await fetch(`${server.url}${mcp ? "/mcp" : `/api/v1/${name}`}`, {
        method: "POST",
        headers: {
          authorization: `Bearer ${token}`,
          "broker-agent": "example",
          "content-type": "application/json",
          accept: "application/json, text/event-stream",
        },
        body: mcp
          ? `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`
          : args,
      });
      const text = await response.text();
      const took = performance.now() - started;
      codes.add(/"code\\?":\\?"(\w+)/.exec(text)?.[1] ?? "ok");
      if (response.status === 500 || /"code\\?":(\\?"(internal|unavailable)|-32603)/.test(text) || took > QUICK_MS) {
        faults.push(`${name} ${args.slice(0, 150)} took ${Math.round(took)} ms: ${text.slice(0, 80)}`);
      }
      if (response.status === 401) token = await newWorkspace();
    }

    // A long wait is slow by request.
    const { wait: waits, ...properties } = inputSchema(operation).properties;
    const examples = examplesOf(operation);
    const [plain] = examples;
    for (const [argument, schema] of Object.entries(properties)) {
      for (const value of edgesOf(schema)) await send(withValues(plain, { [argument]: value }));
    }

    for (const wait of waits ? ["-1", "1e-300", '"soon"', "[1]"] : []) await send(withValues(plain, { wait }));

    const names = [...Object.keys(properties), "as", "_caller", "__proto__", "unknown"];
    const anything = fc.oneof(
      { weight: 8, arbitrary: fc.constantFrom(...numbers, ...strangers, ...texts.map((text) => json(text))) },
      { weight: 3, arbitrary: fc.json({ stringUnit: "binary" }) },
      { weight: 1, arbitrary: fc.constantFrom(...huge) },
    );
    const mangled = fc.tuple(
      fc.constantFrom(...examples),
      fc.dictionary(fc.constantFrom(...names), anything, { minKeys: 1, maxKeys: 2 }),
    );
    const bodies = fc.oneof({ weight: 5, arbitrary: mangled.map((parts) => withValues(...parts)) }, anything);
    for (const [n, body] of fc.sample(bodies, { seed: workspaces, numRuns: 30 }).entries()) {
      await send(n % 10 === 9 ? body.slice(0, -1) : body, !!operation.tool && n % 2 === 0);
    }
  }

  expect(faults).toEqual([]);
  expect([...codes]).toEqual(expect.arrayContaining(["ok", "validation_error", "too_large", "task_not_found"]));
  expect(await server.stop()).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining('"level":50') });
}, 300_000);
