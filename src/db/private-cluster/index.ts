import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { StartupError } from "../../core/errors.ts";
import { chooseAccount } from "./account.ts";
import { type Cluster, createCluster, majorVersionOf, startPostgres, stopPostgres, superuser } from "./control.ts";
import { clusterDirIn, prepareDataDir, prepareSocketDir, socketDirOf, socketName } from "./folders.ts";
import { type Lease, takeLease } from "./lease.ts";
import { requirePrograms } from "./programs.ts";

type Options = { maxConnections?: number; onRestartFailed?: (error: unknown) => void };

const startPatienceMs = 10_000;

/**
 * Runs a Postgres in `dataDir`, creating it the first time, or joins the one that already runs there. It is started
 * again if it dies, and stops when its last user closes it.
 */
export async function openPrivateCluster(dataDir: string, { maxConnections = 100, onRestartFailed }: Options = {}) {
  const cluster = await prepareCluster(dataDir).catch((error) => {
    if (!error.syscall) throw error;
    throw new StartupError(`Cannot keep data in ${dataDir} (${error.message}). Set BROKER_DATA_DIR to another folder.`);
  });
  const url = `postgres://${superuser}@${encodeURIComponent(cluster.socketDir)}:5432/postgres?sslmode=disable`;
  let closed = false;
  let lease: Promise<Lease | undefined>;

  async function attach() {
    // Another process may be starting or stopping the same cluster, so one failure proves nothing.
    const deadline = Date.now() + startPatienceMs;
    let problem: string | undefined;
    for (;;) {
      await prepareSocketDir(cluster.socketDir, cluster.account);
      try {
        return await takeLease(url, restart);
      } catch (error) {
        if (problem && Date.now() > deadline) {
          throw new StartupError(`The private database in ${cluster.dir} did not start:\n${problem}`);
        }
        if (problem) await sleep(250);
        problem = (await startPostgres(cluster, maxConnections)) ?? String(error);
      }
    }
  }

  function restart() {
    if (closed) return;
    lease = attach().catch((error) => {
      onRestartFailed?.(error);
      setTimeout(restart, 1000).unref();
      return undefined;
    });
  }

  lease = attach();
  await lease;
  return {
    url,
    socket: join(cluster.socketDir, socketName),
    /** The folder that holds this version's pg_dump, psql and the rest. */
    programs: cluster.programs,
    async close() {
      if (closed) return;
      closed = true;
      await (await lease)?.release(() => stopPostgres(cluster));
    },
  };
}

async function prepareCluster(givenDir: string): Promise<Cluster> {
  const dataDir = await prepareDataDir(givenDir);
  const dir = clusterDirIn(dataDir);
  const account = await chooseAccount(dir);
  const major = await majorVersionOf(dir);
  const programs = await requirePrograms(account, dir, major);
  const cluster = { dir, socketDir: socketDirOf(dir), programs, account };
  if (!major) await createCluster(cluster);
  return cluster;
}
