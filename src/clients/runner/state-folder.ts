import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { writePrivateFile } from "../../core/private-file.ts";

export function readJson<Value>(path: string): Value | undefined {
  return statSync(path, { throwIfNoEntry: false }) && JSON.parse(readFileSync(path, "utf8"));
}

/** On disk, whole, when this returns. */
export const writeJson = (path: string, value: unknown) => writePrivateFile(path, JSON.stringify(value));

const heldHere = new Set<string>();

function isHeld(lock: string): boolean {
  try {
    const pid = Number(readFileSync(lock, "utf8"));
    // After a reboot or in a new container, the same pid is another process.
    if (pid === process.pid) return heldHere.has(lock);
    return statSync(lock).mtimeMs > Date.now() - uptime() * 1000 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/**
 * Takes the first numbered folder under `root` that no living runner holds. A restarted runner so finds its key, its
 * undelivered results and its spending, and a second runner beside it gets its own.
 */
export function claimStateFolder(root: string) {
  for (let slot = 1; ; slot++) {
    const path = join(root, String(slot));
    const lock = join(path, "pid");
    mkdirSync(path, { recursive: true, mode: 0o700 });
    const existed = statSync(lock, { throwIfNoEntry: false });
    if (existed && isHeld(lock)) continue;
    try {
      writeFileSync(lock, String(process.pid), { flag: existed ? "w" : "wx" });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EEXIST") continue;
      throw error;
    }
    heldHere.add(lock);
    const key = readJson<string>(join(path, "key.json")) ?? randomUUID();
    writeJson(join(path, "key.json"), key);
    const release = () => {
      heldHere.delete(lock);
      rmSync(lock, { force: true });
    };
    return { path, key, release };
  }
}
