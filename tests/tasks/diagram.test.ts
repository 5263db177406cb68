import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { transitions } from "../../src/features/tasks/transitions.ts";

test("the diagram in the docs shows exactly the allowed transitions", () => {
  const drawn = readFileSync("docs/tasks.md", "utf8").match(/\w+ --> \w+.*/g);
  const allowed = Object.entries(transitions).flatMap(([from, targets]) =>
    Object.entries(targets).map(([to, cause]) => `${from} --> ${to}: ${cause}`),
  );
  expect(drawn).toEqual(allowed);
});
