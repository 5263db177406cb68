import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";

/** How long a process has between the first signal and SIGKILL. */
export const GRACE_MS = 10_000;

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** Every living process, or nothing on a machine without `ps`. A zombie answers signals, but is not alive. */
async function processTable() {
  const { stdout, failed } = await execa("ps", ["-A", "-o", "pid=,ppid=,pgid=,stat="], { reject: false });
  if (failed) return undefined;
  const rows = stdout.split("\n").map((row) => row.trim().split(/\s+/));
  return rows
    .filter((row) => !row[3]?.startsWith("Z"))
    .map(([pid, parent, group]) => ({ pid: Number(pid), parent: Number(parent), group: Number(group) }));
}

/** Those of `groups` that are alive, with any group that their members' children have moved to. */
async function livingGroups(groups: number[]): Promise<number[]> {
  const answering = groups.filter((group) => signalGroup(group, 0));
  const table = answering.length > 0 ? await processTable() : undefined;
  if (!table) return answering;
  const family = new Set(table.filter(({ group }) => answering.includes(group)));
  for (const { pid } of family) for (const row of table) if (row.parent === pid) family.add(row);
  return [...new Set([...family].map(({ group }) => group))];
}

/** Ends a group leader and all that it started, and resolves when they are gone. */
export async function endProcessTree(pid: number, first: NodeJS.Signals, grace: number): Promise<void> {
  if (process.platform === "win32") {
    await execa("taskkill", ["/pid", String(pid), "/t", "/f"], { reject: false });
    return;
  }
  let groups = await livingGroups([pid]);
  const steps = [
    [first, grace / 2],
    ["SIGTERM", grace / 2],
    ["SIGKILL", 2000],
  ] as const;
  for (const [signal, patience] of steps) {
    for (const group of groups) signalGroup(group, signal);
    const deadline = performance.now() + patience;
    for (let pause = 10; groups.length > 0 && performance.now() < deadline; pause = Math.min(pause * 2, 250)) {
      await sleep(pause);
      groups = await livingGroups(groups);
    }
  }
}
