import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The top folder of the checkout that holds `path`, which itself need not exist yet. */
export function checkoutOf(path: string): string | undefined {
  if (existsSync(join(path, ".git"))) return path;
  return dirname(path) === path ? undefined : checkoutOf(dirname(path));
}

/** The address of a checkout's `origin`, without any password or token that is written into it. */
export async function repoOf(checkout: string | undefined, timeout: number) {
  if (!checkout) return undefined;
  const { spawnSync } = await import("node:child_process");
  const { stdout } = spawnSync("git", ["-C", checkout, "config", "remote.origin.url"], {
    encoding: "utf8",
    timeout,
  });
  return stdout?.trim().replace(/\/\/[^/]*@/, "//") || undefined;
}
