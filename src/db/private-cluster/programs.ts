import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { StartupError } from "../../core/errors.ts";
import { type Account, isRoot, runAs } from "./account.ts";
import { defaultDataDir } from "./folders.ts";

const oldestMajor = 14;

const condaPrefix = () => join(defaultDataDir(), "postgres-programs");
const pathDirs = () => (process.env.PATH ?? "").split(delimiter).filter((dir) => isAbsolute(dir));
const onPath = (program: string) => pathDirs().some((dir) => existsSync(join(dir, program)));

/** The `bin` folders of `parent`'s children, highest version first. */
function versionedDirs(parent: string, prefix = "") {
  if (!existsSync(parent)) return [];
  return readdirSync(parent)
    .filter((name) => name.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .map((name) => join(parent, name, "bin"));
}

function candidateDirs() {
  const dirs = [
    ...pathDirs(),
    ...versionedDirs("/usr/lib/postgresql"),
    ...versionedDirs("/usr", "pgsql-"),
    ...["/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"].flatMap((brew) =>
      versionedDirs(join(brew, "opt"), "postgresql"),
    ),
    ...[process.env.CONDA_PREFIX, condaPrefix()].flatMap((prefix) => (prefix ? [join(prefix, "bin")] : [])),
  ];
  const servers = dirs.map((dir) => join(dir, "initdb")).filter((path) => existsSync(path));
  return new Set(servers.map((path) => dirname(realpathSync(path))));
}

/** The folder of a Postgres that the account can run: of exactly this major version, or else of any supported one. */
export async function findPrograms(account: Account, major?: number) {
  for (const dir of candidateDirs()) {
    const { stdout } = await runAs(account, join(dir, "postgres"), ["--version"]);
    const found = Number(/\(PostgreSQL\) (\d+)/.exec(stdout ?? "")?.[1]);
    if (major ? found === major : found >= oldestMajor) return dir;
  }
  return undefined;
}

/** The shell command that installs Postgres with a package manager of this machine, if it has one we know. */
export function installCommand(major?: number) {
  const conda = ["micromamba", "mamba", "conda"].find(onPath);
  if (conda) {
    const prefix = `'${condaPrefix().replaceAll("'", `'\\''`)}'`;
    const version = major ? `=${major}` : "";
    return `${conda} create -y -p ${prefix} --override-channels -c conda-forge postgresql${version}`;
  }
  if (onPath("brew") && !isRoot()) return `brew install postgresql@${major ?? 17}`;
  if (!onPath("apt-get")) return undefined;
  const sudo = isRoot() ? "" : "sudo ";
  return `${sudo}apt-get update && ${sudo}apt-get install -y postgresql${major ? `-${major}` : ""}`;
}

export async function requirePrograms(account: Account, clusterDir: string, major?: number) {
  const dir = await findPrograms(account, major);
  if (dir) return dir;
  const problem = major
    ? `The data in ${clusterDir} was made by Postgres ${major}, which only that version can open, and it was not found.`
    : `The private database needs Postgres ${oldestMajor} or newer, and none was found.`;
  const command = installCommand(major);
  const remedy = command ? `Install it with:\n\n  ${command}\n\n` : "Install it, and put its programs on PATH.\n";
  throw new StartupError(`${problem} ${remedy}Or set DATABASE_URL to use a Postgres that runs elsewhere.`);
}
