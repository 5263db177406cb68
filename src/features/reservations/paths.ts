import { posix } from "node:path";
import { BrokerError } from "../../core/errors.ts";
import { limits } from "../../core/limits.ts";

export const WHOLE_REPO = ".";

/** The one spelling of a file or folder inside a repository. */
export function repoPath(typed: string): string {
  const slashed = typed.trim().normalize("NFC").replaceAll("\\", "/");
  const path = posix.normalize(slashed).replace(/(?<=.)\/$/, "");
  if (slashed === "" || /^(\/|~\/|[a-z]:\/|\.\.(\/|$))/i.test(path)) {
    throw new BrokerError(
      "validation_error",
      `The path ${JSON.stringify(typed)} is not inside the repository. Give it relative to the repository's root.`,
    );
  }
  // Overlaps are found through every folder above a path, at a cost that grows with the square of its depth.
  if (path.split("/").length > limits.pathDepth) {
    throw new BrokerError("too_large", `A path is more than ${limits.pathDepth} levels deep. Name a folder above it.`);
  }
  return path;
}

/** A folder named wholly in brackets is a web framework's route, such as app/[id]/page.tsx, and no pattern. */
const hasWildcard = (segment: string) => /[*?{]/.test(segment) || (segment.includes("[") && !/^\[.*\]$/.test(segment));

/** What a path or glob reserves: a glob stands for the folder before its first wildcard. */
export function reservedPath(typed: string): string {
  const segments = repoPath(typed).split("/");
  const wild = segments.findIndex(hasWildcard);
  return (wild < 0 ? segments : segments.slice(0, wild)).join("/") || WHOLE_REPO;
}

/** The one spelling of a git remote: its SSH and HTTPS forms both give host/owner/name. */
export function repoKey(remote: string | null | undefined): string | null {
  const key = remote
    ?.trim()
    .toLowerCase()
    .replace(/^[a-z][a-z+]*:\/\/(?:[^/]*@)?([^/:]*)(?::\d+)?/, "$1")
    .replace(/^(?:[^/@]*@)?([^/:]+):\/?/, "$1/")
    .replace(/(\.git)?\/?$/, "");
  return key || null;
}
