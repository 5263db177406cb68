import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";
import { onTestFinished } from "vitest";

export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "runner-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A profile's `command` that runs this JavaScript. */
export const node = (source) => [process.execPath, "-e", source];

export const isAlive = (pid) =>
  /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);

export const gitEnv = {
  PATH: process.env.PATH,
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};
export const git = (cwd, ...args) => execaSync("git", args, { cwd, env: gitEnv, extendEnv: false }).stdout;
