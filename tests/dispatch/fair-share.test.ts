import { expect, test } from "vitest";
import { awaitShare } from "../../src/dispatch/fair-share.ts";
import { useBroker } from "../support/harness.ts";

const broker = useBroker({ instances: 2 });

test("a workspace that is alone never waits for its share", () => {
  const shares = Array.from({ length: 50 }, () => awaitShare(broker.servers[0].broker, 1));
  expect(shares.filter(Boolean)).toEqual([]);
});

test("another workspace passes a flood, and the flood gets through in its order", async () => {
  const started = [];
  const request = async (workspace, name) => {
    await awaitShare(broker.servers[1].broker, workspace);
    started.push(name);
  };
  await request(2, "earlier");
  const flood = Array.from({ length: 50 }, (_, n) => n);
  await Promise.all([...flood.map((n) => request(1, n)), request(2, "quiet")]);
  expect(started.indexOf("quiet")).toBeLessThan(8);
  expect(started.filter(Number.isInteger)).toEqual(flood);
});
