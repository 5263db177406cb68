import type { Figures } from "./measure.ts";

const round = (value: number) => Number(value.toPrecision(3));

export function printFigures(title: string, figures: Record<string, Figures>): void {
  console.log(`\n${title}`);
  const rows = Object.entries(figures).map(([name, { perSecond, median, p99 }]) => [
    name,
    { "a second": Math.round(perSecond), "median ms": round(median), "p99 ms": round(p99) },
  ]);
  console.table(Object.fromEntries(rows));
}

/** A missed target is printed, not thrown: timings depend on the machine. A wrong result does throw. */
export function printTarget(what: string, value: number, target: { atLeast: number } | { atMost: number }): void {
  const [met, goal] =
    "atLeast" in target
      ? [value >= target.atLeast, `at least ${target.atLeast}`]
      : [value <= target.atMost, `at most ${target.atMost}`];
  console.log(`${met ? "met   " : "MISSED"}  ${what}: ${round(value)} (${goal})`);
}
