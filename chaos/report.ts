import type { History } from "./history.ts";

/** Prints what was done and what was found, and makes the process fail if anything was. */
export function report({ accepted, completions, wakes }: History, violations: Record<string, string[]>) {
  console.log(`${accepted.length} messages accepted, ${completions.length} tasks completed, ${wakes.length} wakes`);
  for (const [kind, found] of Object.entries(violations)) {
    console.log(`${kind}: ${found.length}`);
    for (const example of found.slice(0, 5)) console.log(`  ${example}`);
    if (found.length > 0) process.exitCode = 1;
  }
}
