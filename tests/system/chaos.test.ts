import { expect, test } from "vitest";
import { faults } from "../../chaos/faults.ts";
import { runChaos } from "../../chaos/run.ts";

const found = (violations) => Object.fromEntries(Object.entries(violations).filter(([, list]) => list.length > 0));

test("a short run with every kind of fault breaks no guarantee", async () => {
  const kinds = Object.keys(faults);
  const { history, network, struck, violations } = await runChaos({ seed: "ci", messages: 5000, faults: kinds.length });
  expect(found(violations)).toEqual({});
  expect(struck.toSorted()).toEqual(kinds.toSorted());
  for (const count of [history.completions.length, history.wakes.length, network.retries]) {
    expect(count).toBeGreaterThan(0);
  }
});

test("the checker finds each guarantee that is broken on purpose", async () => {
  const sabotage = ["lost", "stored twice", "completed twice", "left asleep"];
  const { violations } = await runChaos({ seed: "ci", messages: 2000, faults: 4, only: ["drop-responses"], sabotage });
  expect(Object.keys(found(violations))).toEqual(sabotage);
});

test("a rolling restart under load loses nothing", async () => {
  const plan = { seed: "ci", messages: 3000, faults: 2, only: ["restart-instance"], inTurn: true };
  expect(found((await runChaos(plan)).violations)).toEqual({});
});
