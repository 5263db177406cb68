import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import { freePort } from "../bench/harness/stage.ts";
import { openPrivateCluster } from "../src/db/private-cluster/index.ts";
import { startProxy } from "./proxy.ts";

export type Deployment = Awaited<ReturnType<typeof deploy>>;
export type Instance = Deployment["instances"][number];

interface Options {
  /** Told of whatever an instance does that no fault excuses. */
  onSurprise(what: string): void;
  nodeOptions?: string[];
}

/** The built broker as a process of its own, with a proxy of its own between it and Postgres. */
async function startInstance(database: { url: string; socket: string }, adminToken: string, options: Options) {
  const proxy = await startProxy({ path: database.socket });
  const port = await freePort();
  const env = {
    PORT: String(port),
    DATABASE_URL: proxy.urlOf(database.url),
    BROKER_ADMIN_TOKEN: adminToken,
    BROKER_RATE_LIMIT: "0",
    BROKER_LOG_LEVEL: "error",
  };
  let running: ChildProcess | undefined;

  /** Tries until it serves, as a service manager would: a start fails while Postgres is away. */
  async function start() {
    for (let tries = 0, said = ""; !running; tries++) {
      if (tries === 100) throw new Error(`An instance does not start: ${said}`);
      const args = [...(options.nodeOptions ?? []), "dist/main.js", "serve"];
      const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "pipe"] });
      createInterface(child.stderr).on("line", (line) => {
        if (running === child) options.onSurprise(`an instance logged ${line}`);
        said = line;
      });
      child.on("exit", (status) => running === child && options.onSurprise(`an instance died with status ${status}`));
      await Promise.race([once(child.stdout, "data"), once(child, "close")]);
      if (child.exitCode === null) running = child;
      else await sleep(200);
    }
  }

  async function stop(signal: "SIGTERM" | "SIGKILL") {
    const child = running;
    running = undefined;
    if (!child?.kill(signal)) return;
    const [status] = await once(child, "exit");
    if (signal === "SIGTERM" && status !== 0) options.onSurprise(`an instance stopped with status ${status}`);
  }

  await start();
  return { port, proxy, start, stop, signal: (signal: NodeJS.Signals) => running?.kill(signal) };
}

/** Two instances on a throwaway Postgres, whose durability settings are the defaults. */
export async function deploy(options: Options) {
  // Root's own temporary folder may be closed to the account that runs Postgres.
  const dataDir = mkdtempSync("/tmp/broker-chaos-");
  const cluster = await openPrivateCluster(dataDir, { maxConnections: 300 });
  const adminToken: string = randomUUID();
  const instances = await Promise.all([1, 2].map(() => startInstance(cluster, adminToken, options)));
  const sql = postgres(cluster.url, { max: 1, backoff: () => 0.1, onnotice: () => {} });

  async function untilPostgresAnswers() {
    while (!(await sql`select 1`.catch(() => {}))) await sleep(100);
  }

  /** SIGKILL for the server and all its backends. The private cluster starts it again, and it recovers from its log. */
  async function killPostgres() {
    await untilPostgresAnswers();
    const server = Number.parseInt(readFileSync(join(dataDir, "postgres/postmaster.pid"), "utf8"), 10);
    // Stopped first, so that it forks no backend that is not on the list.
    process.kill(server, "SIGSTOP");
    const backends = execFileSync("pgrep", ["-P", String(server)], { encoding: "utf8" }).match(/\d+/g) ?? [];
    for (const pid of [...backends.map(Number), server]) process.kill(pid, "SIGKILL");
    await untilPostgresAnswers();
  }

  async function close() {
    await killing.catch(() => {});
    for (const instance of instances) await instance.stop("SIGKILL").then(instance.proxy.close);
    await sql.end({ timeout: 0 });
    await cluster.close();
    rmSync(dataDir, { recursive: true, force: true });
    process.off("SIGINT", interrupted);
  }

  // Postgres runs apart from the terminal, and would outlive a Ctrl-C.
  let closing = false;
  function interrupted() {
    if (!closing) void close().finally(() => process.exit(130));
    closing = true;
  }
  process.on("SIGINT", interrupted);

  let killing = Promise.resolve();
  return {
    adminToken,
    instances,
    sql,
    crashPostgres() {
      killing = killing.then(killPostgres);
      return killing;
    },
    close,
  };
}
