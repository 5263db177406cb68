import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export const isRoot = process.getuid() === 0;

export const postgresPid = (dataDir) =>
  Number.parseInt(readFileSync(join(dataDir, "postgres", "postmaster.pid"), "utf8"), 10);

export const postgresRuns = (dataDir) => existsSync(join(dataDir, "postgres", "postmaster.pid"));

/** A folder that every account can enter. It goes when the test ends, with any Postgres left running in it. */
export function scratchDir() {
  const dir = realpathSync(mkdtempSync("/tmp/broker-scratch-"));
  chmodSync(dir, 0o755);
  onTestFinished(() => {
    const pidFiles = execFileSync("find", [dir, "-name", "postmaster.pid"], { encoding: "utf8" }).split("\n");
    for (const file of pidFiles.filter(Boolean)) {
      spawnSync("kill", ["-QUIT", readFileSync(file, "utf8").split("\n")[0]]);
    }
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });
  return dir;
}
