import { existsSync } from "node:fs";
import { mkdtemp, readFile, rename, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { StartupError } from "../../core/errors.ts";
import { type Account, runAs } from "./account.ts";
import { handOver } from "./folders.ts";

export type Cluster = { dir: string; socketDir: string; programs: string; account: Account };

export const superuser = "broker";

/** The major version that made the data, or nothing if there is none yet. */
export async function majorVersionOf(clusterDir: string) {
  try {
    return Number.parseInt(await readFile(join(clusterDir, "PG_VERSION"), "utf8"), 10);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Builds the cluster beside its place and moves it in, so that neither a crash nor a race leaves half of one. */
export async function createCluster({ dir, programs, account }: Cluster) {
  const draft = await mkdtemp(`${dir}.new-`);
  try {
    await handOver(draft, account);
    // Byte order keeps indexes valid across system upgrades; a UTF-8 ctype lets lower() work in every script.
    const ctype = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
    const args = ["-U", superuser, "-E", "UTF8", "--locale=C", `--lc-ctype=${ctype}`, "--auth-local=trust"];
    const result = await runAs(account, join(programs, "initdb"), [...args, "--auth-host=reject"], draft);
    if (result.failed) throw new StartupError(`Could not create a database in ${dir}:\n${result.stderr}`);
    await rename(draft, dir).catch((error) => {
      const anotherWon = existsSync(join(dir, "PG_VERSION"));
      if (!anotherWon) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

const pgCtl = ({ account, programs, dir }: Cluster, ...args: string[]) =>
  runAs(account, join(programs, "pg_ctl"), args, dir);

/** Starts Postgres on its socket alone. Returns what went wrong, if anything did. */
export async function startPostgres(cluster: Cluster, maxConnections: number) {
  const settings = {
    listen_addresses: "",
    port: 5432,
    unix_socket_directories: cluster.socketDir === cluster.dir ? "." : cluster.socketDir,
    max_connections: maxConnections,
    // By default a failed statement is logged with its values, and those are people's messages.
    log_min_error_statement: "panic",
    log_error_verbosity: "terse",
    log_min_messages: "fatal",
  };
  const options = Object.entries(settings).map(([name, value]) => `-c ${name}=${value}`);
  // pg_ctl puts this name in a shell command, between double quotes.
  const logFile = "$PGDATA/postgres.log";
  const result = await pgCtl(cluster, "start", "--wait", "--timeout=600", "-l", logFile, "-o", options.join(" "));
  if (!result.failed) return undefined;
  const log = await readFile(join(cluster.dir, "postgres.log"), "utf8").catch(() => "");
  return log.trim().split("\n").slice(-4).join("\n") || result.stderr;
}

export async function stopPostgres(cluster: Cluster) {
  await pgCtl(cluster, "stop", "--wait", "--mode=fast");
  if (cluster.socketDir !== cluster.dir) await rmdir(cluster.socketDir).catch(() => {});
}
