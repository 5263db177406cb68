import { createHash } from "node:crypto";
import { chmod, lchown, lstat, mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import envPaths from "env-paths";
import { StartupError } from "../../core/errors.ts";
import { type Account, isRoot } from "./account.ts";

export const socketName = ".s.PGSQL.5432";
/** macOS allows 103 bytes, Linux 107. */
const maxSocketPath = 103;

/** Root's is outside its home, which the account that runs Postgres cannot enter. */
export const defaultDataDir = () =>
  isRoot() ? "/var/lib/agent-broker" : envPaths("agent-broker", { suffix: "" }).data;

export const clusterDirIn = (dataDir: string) => join(dataDir, "postgres");

/** Creates the data folder if need be, and returns its real path. */
export async function prepareDataDir(dataDir: string) {
  // Root's may hold Postgres's programs, which another account runs. That account may pass through it, but not look.
  await mkdir(dataDir, { recursive: true, mode: isRoot() ? 0o711 : 0o700 });
  return realpath(dataDir);
}

export async function handOver(path: string, { uid, gid }: Account) {
  if (uid !== undefined && gid !== undefined) await lchown(path, uid, gid);
}

/**
 * The socket lives with the data, unless that path is too long or would need quoting. Then it gets a folder in /tmp
 * whose name follows from the data's, so that every process finds the same one.
 */
export function socketDirOf(clusterDir: string) {
  if (/^[\w./-]+$/.test(clusterDir) && join(clusterDir, socketName).length <= maxSocketPath) return clusterDir;
  return `/tmp/agent-broker-${createHash("sha256").update(clusterDir).digest("hex").slice(0, 16)}`;
}

/** Whoever reaches the socket is the superuser, so its folder must be closed to everyone but the account. */
export async function prepareSocketDir(socketDir: string, account: Account) {
  if (await mkdir(socketDir, { recursive: true, mode: 0o700 })) await handOver(socketDir, account);
  const found = await lstat(socketDir);
  if (!found.isDirectory() || found.uid !== (account.uid ?? process.getuid?.())) {
    throw new StartupError(`${socketDir} belongs to another user, or is a link. The private database cannot use it.`);
  }
  if (found.mode & 0o077) await chmod(socketDir, 0o700);
}
