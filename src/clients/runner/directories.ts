import { realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { expandHome } from "../../core/paths.ts";
import type { Profile } from "./profile.ts";
import { Refused } from "./refusal.ts";

/** The folder with every link followed, or nothing if there is no such folder. */
function realFolder(path: string): string | undefined {
  try {
    return statSync(path).isDirectory() ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

function contains(root: string, folder: string): boolean {
  const path = relative(root, folder);
  return path.split(sep)[0] !== ".." && !isAbsolute(path);
}

type Request = {
  cwd?: string;
  /** Whether the caller is the runner's own user. */
  own: boolean;
  /** Where to start when neither the caller nor the profile says, best first. */
  fallbacks: (string | undefined)[];
};

/** The real path of the folder that a run starts in. */
export function chooseDirectory(profile: Pick<Profile, "directories" | "working_directory">, request: Request) {
  const { directories, working_directory } = profile;
  const roots = directories?.flatMap((path) => realFolder(path) ?? []);
  const permitted = (path: string | undefined) => {
    const folder = path && realFolder(path);
    return folder && (!roots || roots.some((root) => contains(root, folder))) ? folder : undefined;
  };
  const refuse = (message: string): never => {
    throw new Refused("invalid_directory", message);
  };
  const usual = working_directory ?? request.fallbacks.map(permitted).find(Boolean);

  if (request.cwd) {
    if (!roots && !request.own)
      refuse("This profile has no directories, so only its owner may pass cwd. Leave it out.");
    const path = expandHome(request.cwd);
    const base = usual ?? roots?.[0];
    if (!base && !isAbsolute(path)) refuse("Give cwd as a full path.");
    // One message for a folder that is missing and one that is outside: neither tells what exists on this machine.
    const where = directories ? `inside this profile's directories (${directories.join(", ")})` : "on that machine";
    return permitted(resolve(base ?? "", path)) ?? refuse(`cwd must be an existing folder ${where}.`);
  }
  if (working_directory) {
    return (
      realFolder(working_directory) ?? refuse(`The profile's working_directory ${working_directory} is no folder.`)
    );
  }
  if (usual) return usual;
  if (roots?.[0] && request.fallbacks.some(Boolean)) return roots[0];
  return refuse("There is no folder to start in. Pass cwd, or give the profile a working_directory.");
}
