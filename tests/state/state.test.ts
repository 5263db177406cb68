import { expect, test } from "vitest";
import { useBroker } from "../support/harness.ts";

const broker = useBroker({ instances: 2 });

async function writer() {
  const ann = await (await broker.workspace()).user("ann");
  return { ann, alice: await ann.agent("alice") };
}

test.each([
  ["text", "as typed", "as typed"],
  ["an empty text", "", ""],
  ["JSON in a text", '{ "a": 1 }', '{ "a": 1 }'],
  ["an object", { a: [1] }, '{"a":[1]}'],
  ["a number", 0, "0"],
  ["a boolean", false, "false"],
])("%s is read back as text", async (_kind, value, stored) => {
  const { ann, alice } = await writer();
  expect(await alice.call("set_state", { key: "k", value })).toMatchObject({ key: "k", version: 1 });
  expect((await ann.call("get_state", { key: "k" })).entries).toEqual([
    { key: "k", value: stored, version: 1, updated_by: "alice", updated_at: expect.any(String) },
  ]);
});

test("of writers racing from one version, one wins and the rest see its entry", async () => {
  const { ann } = await writer();
  const write = (n) =>
    ann
      .on(n % 2)
      .as("alice")
      .raw("set_state", { key: "lock", value: `${n}`, if_version: 0 });
  const answers = (await Promise.all(Array.from({ length: 20 }, (_, n) => write(n)))).map(({ body }) => body);
  const winner = answers.findIndex((answer) => !answer.error);
  const losers = answers.filter((answer) => answer.error);
  expect(losers).toMatchObject(
    Array(19).fill({ error: { code: "version_conflict", current: { value: `${winner}` } } }),
  );
});

test("a version never repeats after a delete or an expiry", async () => {
  const { alice } = await writer();
  await alice.call("set_state", { key: "k", value: "a" });
  await alice.call("set_state", { key: "k", delete: true });
  expect((await alice.call("get_state")).entries).toEqual([]);
  expect((await alice.fail("set_state", { key: "k", value: "b", if_version: 1 })).code).toBe("version_conflict");
  expect((await alice.call("set_state", { key: "k", value: "b", if_version: 0, ttl_seconds: 5 })).version).toBe(3);
  await broker.advance(6000);
  expect((await alice.call("get_state")).entries).toEqual([]);
  expect((await alice.call("set_state", { key: "k", value: "c", if_version: 0 })).version).toBe(4);
});

test("a prefix is literal, and long values are paged without a gap", async () => {
  const { alice } = await writer();
  const keys = ["a%/1", "a%/2", "a%/3", "a%/你", "a%/👩"];
  for (const key of [...keys, "ab/1", "a%0"]) await alice.call("set_state", { key, value: "你".repeat(30_000) });
  const read = [];
  for (let more = true; more; ) {
    const result = await alice.call("get_state", { prefix: "a%/", after: read.at(-1) });
    read.push(...result.entries.map((entry) => entry.key));
    more = result.more;
  }
  expect(read).toEqual(keys);
});

test("a write needs a value or a delete, and not both", async () => {
  const { alice } = await writer();
  expect((await alice.fail("set_state", { key: "k" })).code).toBe("validation_error");
  expect((await alice.fail("set_state", { key: "k", value: "v", delete: true })).code).toBe("validation_error");
});
