import fc from "fast-check";
import { expect, test } from "vitest";
import { readArguments } from "../../src/dispatch/read-arguments.ts";
import { shapeAnswer } from "../../src/dispatch/shape-answer.ts";
import { operationNamed, operations } from "../../src/features/index.ts";
import { examplesOf } from "../support/examples.ts";
import { ADMIN_TOKEN, useBroker } from "../support/harness.ts";

const broker = useBroker();

const read = (name, args) => readArguments(operationNamed.get(name), args, 10);

test.each([
  ["poll_messages", { ack: "[3, 4]", limit: "5", since: "#12" }, { ack: [3, 4], limit: 5, since: 12, wait: 0 }],
  ["poll_messages", { ack: "#3", channel: "", from: null, wait_for_previous: true }, { ack: [3], limit: 20, wait: 0 }],
  ["heartbeat", { status: "BLOCKED" }, { status: "blocked" }],
  ["register", { strict: "False", metadata: '{"a":"\\u0000"}' }, { strict: false, metadata: { a: "\uFFFD" } }],
  ["send_message", { content: "[1]", type: "null" }, { content: "[1]", type: "null" }],
  ["send_message", { content: "a\0b\ud800" }, { content: "a\uFFFDb\uFFFD" }],
  ["send_message", { content: "👩".repeat(10) }, { content: "👩".repeat(10) }],
])("%s reads %j", (name, given, meant) => expect(read(name, given)).toEqual(meant));

test.each([
  [{ to: "bob", message: "hi" }, "validation_error", '"content"'],
  [{ content: "x", replyto: 1 }, "validation_error", '"reply_to"'],
  [{ content: "x", reply_to: "soon" }, "validation_error", '"reply_to"'],
  [{ content: "x", constructor: 1 }, "validation_error", "Unknown argument"],
  [{ content: "x".repeat(11) }, "too_large", '"content"'],
  [{ content: "x", type: "t".repeat(65) }, "too_large", '"type"'],
  [[], "validation_error", "object"],
])("send_message refuses %j", (given, code, named) => {
  expect(() => read("send_message", given)).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining(named) }),
  );
});

test("every operation reads its arguments alike when they all come as text", () => {
  for (const operation of operations) {
    for (const args of examplesOf(operation)) {
      const texts = Object.entries(args).map(([key, value]) => [
        key,
        typeof value === "string" ? value : JSON.stringify(value),
      ]);
      expect(readArguments(operation, Object.fromEntries(texts), 100)).toEqual(readArguments(operation, args, 100));
    }
  }
});

test("a cut list is the longest start that fits, and never empty", () => {
  const property = fc.property(fc.array(fc.nat(50_000), { minLength: 1, maxLength: 12 }), (lengths) => {
    const items = lengths.map((length) => "x".repeat(length));
    const { value, json } = shapeAnswer({ items });
    const kept = value.items.length;
    expect(value).toEqual({ items: items.slice(0, kept), more: kept < items.length || undefined });
    expect(kept === 1 || (kept > 1 && json.length < 40_000)).toBe(true);
    if (value.more)
      expect(JSON.stringify({ ...value, items: items.slice(0, kept + 1) }).length).toBeGreaterThanOrEqual(40_000);
  });
  fc.assert(property, { seed: 3, numRuns: 100 });
});

test.each([
  ["broken JSON", "{", 400],
  ["a body over 1 MB", JSON.stringify({ name: "x".repeat(1_100_000) }), 413],
  ["metadata over its limit", JSON.stringify({ name: "a", metadata: { text: "x".repeat(4000) } }), 413],
  ["deep nesting", `{"name":"a","metadata":{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}}`, 413],
])("%s is refused", async (_kind, body, status) => {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  expect((await fetch(`${broker.url}/api/v1/register`, { method: "POST", headers, body })).status).toBe(status);
});
