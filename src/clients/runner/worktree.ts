import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { Outcome } from "../../features/runs/protocol.ts";
import { Refused } from "./refusal.ts";

type Request = { from: string; path: string; branch: string; env: NodeJS.ProcessEnv };

/** Checks out the commit that `from` is at, on a new branch. `cwd` is the place in it that matches `from`. */
export async function addWorktree({ from, path, branch, env }: Request) {
  const git = (cwd: string, ...args: string[]) =>
    execa("git", args, { cwd, env, extendEnv: false, stdin: "ignore", reject: false });
  const answer = async (cwd: string, ...args: string[]) => {
    const { failed, stdout } = await git(cwd, ...args);
    return failed ? undefined : stdout;
  };

  const prefix = await git(from, "rev-parse", "--show-prefix");
  if (prefix.exitCode) throw new Refused("invalid_directory", `This profile needs a git repository: ${prefix.stderr}`);
  const added = await git(from, "worktree", "add", "--quiet", "-b", branch, path, "HEAD");
  if (added.failed) throw new Refused("spawn_failed", `git could not add a worktree: ${added.stderr || added.code}`);
  const cwd = join(path, prefix.stdout);
  mkdirSync(cwd, { recursive: true });

  /** Removes the worktree only when git confirms that a branch holds everything in it. The branch stays. */
  async function finish(): Promise<Pick<Outcome, "branch" | "commit" | "worktree">> {
    const [commit, current, changes] = await Promise.all([
      answer(path, "rev-parse", "HEAD"),
      answer(path, "symbolic-ref", "--short", "HEAD"),
      answer(path, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"),
    ]);
    const removed = current && changes === "" && !(await git(from, "worktree", "remove", path)).failed;
    return { branch: current ?? branch, commit, worktree: removed ? undefined : path };
  }

  return { cwd, finish };
}
