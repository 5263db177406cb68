import assert from "node:assert/strict";
import { operationNamed } from "../../src/features/index.ts";
import type { Surface } from "../harness/client.ts";
import { sizes } from "../harness/large.ts";
import { median } from "../harness/measure.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";
import { board } from "../operations/board.ts";
import { dashboard } from "../operations/dashboard.ts";
import { machines, timedElsewhere } from "../operations/machines.ts";
import { mail } from "../operations/mail.ts";
import { team } from "../operations/team.ts";
import { type Case, openWorld, surfaces, type World } from "../operations/world.ts";

const cases = Object.entries({ ...dashboard, ...mail, ...board, ...machines, ...team });
const operationOf = (label: string) => label.split(" ")[0] as string;

let calls = 0;

async function timeOnce(world: World, surface: Surface, label: string, { by = "me", args, after }: Case) {
  const given = await args?.(world, calls++);
  const start = performance.now();
  const result = await world.clientOf(by, surface).call(operationOf(label), given);
  const ms = performance.now() - start;
  await after?.(world, result);
  return { ms, bytes: JSON.stringify(result).length };
}

/** Calls on the two workspaces alternate, and the first third is a warm-up. */
async function timeCase(worlds: World[], surface: Surface, label: string, way: Case, repeats: number) {
  const samples = worlds.map((world) => ({ world, all: [] as Awaited<ReturnType<typeof timeOnce>>[] }));
  for (let n = 0; n < repeats; n++) {
    for (const { world, all } of samples) all.push(await timeOnce(world, surface, label, way));
  }
  const [small, large] = samples.map(({ all }) => ({
    ms: median(all.slice(repeats / 3).map(({ ms }) => ms)),
    bytes: median(all.map(({ bytes }) => bytes)),
  }));
  assert(small && large);
  return { small, large, ratio: large.ms / small.ms, sameSize: large.bytes < small.bytes * 1.25 + 50 };
}

export default async function operations(stage: Stage) {
  const covered = new Set([...cases.map(([label]) => operationOf(label)), ...Object.keys(timedElsewhere)]);
  const uncovered = [...operationNamed.keys()].filter((name) => !covered.has(name));
  assert.deepEqual(uncovered, [], "every operation needs a case in bench/operations");

  const worlds = [await openWorld(stage, sizes.small), await openWorld(stage, sizes.large)];
  const rows: Record<string, Record<string, string>> = {};
  const judged: Parameters<typeof printTarget>[] = [];
  for (const [label, way] of cases) {
    const row: Record<string, string> = {};
    rows[label] = row;
    for (const surface of operationNamed.get(operationOf(label))?.tool ? surfaces : (["rest"] as const)) {
      const repeats = way.scans ? 6 : stage.quick ? 30 : 120;
      const { small, large, ratio, sameSize } = await timeCase(worlds, surface, label, way, repeats);
      row[`${surface}, ms`] = `${small.ms.toFixed(2)} → ${large.ms.toFixed(2)}`;
      row.bytes = `${small.bytes} → ${large.bytes}`;
      if (way.scans) judged.push([`${label}, ${surface}, seconds`, large.ms / 1000, { atMost: 1 }]);
      else if (sameSize) judged.push([`${label}, ${surface}, large over small`, ratio, { atMost: 1.5 }]);
    }
  }
  console.log("\nEvery operation's median, on a small workspace → on a large one");
  console.table(rows, ["mcp-2026, ms", "rest, ms", "bytes"]);

  const share = ([, value, target]: (typeof judged)[number]) => ("atMost" in target ? value / target.atMost : 0);
  judged.sort((a, b) => share(b) - share(a));
  console.log(`Of ${judged.length} comparisons, those that miss and the nearest three that do not:`);
  for (const one of judged.slice(0, judged.filter((other) => share(other) > 1).length + 3)) printTarget(...one);
}
