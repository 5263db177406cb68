import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { placeTasks } from "../../src/clients/web/views/tasks/layers.ts";
import { useBroker } from "../support/harness.ts";

const broker = useBroker();

test("the page's script is under 100 KB gzipped, is sent compressed, and is not sent twice", async () => {
  const page = await (await fetch(broker.url)).text();
  const scripts = [...page.matchAll(/<script[^>]* src="([^"]+)"/g)].map((match) => new URL(match[1], broker.url));
  expect(scripts).toHaveLength(1);
  const response = await fetch(scripts[0]);
  const script = await response.text();
  expect(script).toContain("Connect your first agent");
  expect(gzipSync(script).length).toBeLessThan(100_000);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-encoding": "gzip",
    "cache-control": "no-cache",
  });
  const again = await fetch(scripts[0], { headers: { "if-none-match": response.headers.get("etag") } });
  expect(again.status).toBe(304);
});

test("the graph puts each task in a place of its own, to the right of all it depends on", () => {
  // Ids are shuffled, since a task can be made to depend on a newer one.
  const graphs = fc
    .uniqueArray(fc.nat(99), { maxLength: 30 })
    .chain((ids) =>
      fc.tuple(
        ...ids.map((id, index) =>
          fc.subarray(ids.slice(0, index), { maxLength: Math.min(index, 3) }).map((depends_on) => ({ id, depends_on })),
        ),
      ),
    );
  const holds = fc.property(graphs, (tasks) => {
    const places = placeTasks(tasks);
    expect(new Set([...places.values()].map(({ column, row }) => `${column} ${row}`)).size).toBe(tasks.length);
    for (const { id, depends_on } of tasks) {
      for (const other of depends_on) expect(places.get(other).column).toBeLessThan(places.get(id).column);
    }
  });
  fc.assert(holds, { seed: 6 });
});
