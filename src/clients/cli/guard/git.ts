import { spawnSync } from "node:child_process";
import { StartupError } from "../../../core/errors.ts";

/** What git prints in the current folder, or nothing if it fails. */
export function tryGit(...args: string[]) {
  const { status, stdout } = spawnSync("git", args, { encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY });
  return status === 0 ? stdout.replace(/\n$/, "") : undefined;
}

export function git(...args: string[]) {
  const output = tryGit(...args);
  if (output === undefined) throw new StartupError("Run this inside a git repository, with git on the PATH.");
  return output;
}
