import fc from "fast-check";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { createBus } from "../../src/core/bus.ts";
import { limits } from "../../src/core/limits.ts";
import { createBatcher } from "../../src/db/batcher.ts";
import { openDb } from "../../src/db/pool.ts";
import { withBoard } from "../../src/db/transaction.ts";
import { createDatabase } from "../support/database.ts";

let db;
beforeAll(async () => {
  db = openDb((await createDatabase({ empty: true })).url, createBus());
  await db.sql`create table numbers (n int check (n >= 0))`;
});
afterAll(() => db.close());

const outcomes = async (calls) => (await Promise.allSettled(calls)).map(({ value, reason }) => reason?.code ?? value);

test("an item that Postgres refuses fails alone, and the rest of its batch is stored once", async () => {
  const insert = createBatcher({
    write: async (_, items) =>
      (await db.sql`insert into numbers select unnest(${items}::int[]) returning n`).map(({ n }) => n),
  });
  const property = fc.asyncProperty(fc.array(fc.integer({ min: -2, max: 9 }), { minLength: 2 }), async (items) => {
    expect(await outcomes(items.map((n) => insert(1, n)))).toEqual(items.map((n) => (n < 0 ? "23514" : n)));
    const stored = await db.sql`delete from numbers returning n`;
    expect(stored.map(({ n }) => n).sort()).toEqual(items.filter((n) => n >= 0).sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});

test("a batch whose fate is unknown is not written again", async () => {
  const write = vi.fn().mockRejectedValue(Object.assign(new Error(), { code: "CONNECTION_CLOSED" }));
  const submit = createBatcher({ write });
  expect(await outcomes([submit(1, "a"), submit(1, "b")])).toEqual(["CONNECTION_CLOSED", "CONNECTION_CLOSED"]);
  expect(write).toHaveBeenCalledTimes(1);
});

const queues = {
  batcher() {
    const submit = createBatcher({ write: (_, jobs) => Promise.all(jobs.map((job) => job())) });
    return (workspace, job) => submit(workspace, job);
  },
  lock: () => (workspace, job) => withBoard(db, workspace, job),
};

test.each(Object.keys(queues))("the %s's queue refuses what is too much or has waited too long", async (kind) => {
  const before = { ...limits };
  onTestFinished(() => void Object.assign(limits, before));
  Object.assign(limits, { queuedCalls: 3 });
  const submit = queues[kind]();
  const job = vi.fn(async () => "done");
  let release;
  const first = submit(1, () => new Promise((resolve) => (release = resolve)));
  await expect.poll(() => release, { timeout: 10_000 }).toBeDefined();

  const queued = outcomes([1, 2, 3].map(() => submit(1, job)));
  await expect(submit(1, job)).rejects.toMatchObject({ code: "unavailable" });
  expect(await submit(2, async () => "another workspace")).toBe("another workspace");

  Object.assign(limits, { queueSeconds: 0 });
  release("first");
  expect([await first, ...(await queued)]).toEqual(["first", "unavailable", "unavailable", "unavailable"]);
  expect(job).not.toHaveBeenCalled();
  Object.assign(limits, before);
  expect(await submit(1, job)).toBe("done");
});
