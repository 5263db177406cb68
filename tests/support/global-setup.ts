import { spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import type { TestProject } from "vitest/node";
import { isRoot } from "../../src/db/private-cluster/account.ts";
import { openPrivateCluster } from "../../src/db/private-cluster/index.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** A superuser's URL. Its path is the database's name. */
    postgresUrl: string;
    /** Where that server listens, as options for `net.connect`: the target for a proxy. */
    postgresAddress: { path: string } | { host: string; port: number };
  }
}

/** Builds the program, and gives the run a Postgres: TEST_DATABASE_URL's, or else a throwaway one. */
export default async function setup(project: TestProject) {
  await execa(process.execPath, ["scripts/build.mjs"], { cwd: project.config.root, stdio: "inherit" });

  const given = process.env.TEST_DATABASE_URL?.trim();
  if (given) {
    const { hostname, port } = new URL(given);
    project.provide("postgresUrl", given);
    project.provide("postgresAddress", { host: hostname, port: Number(port || 5432) });
    return;
  }

  // Root's own temporary folder may be closed to the account that runs Postgres.
  const dataDir = await mkdtemp(join(isRoot() ? "/tmp" : tmpdir(), "broker-test-"));
  const remove = () => rm(dataDir, { recursive: true, force: true });
  const cluster = await openPrivateCluster(dataDir, { maxConnections: 300 }).catch(async (error) => {
    await remove();
    throw error;
  });
  project.provide("postgresUrl", cluster.url);
  project.provide("postgresAddress", { path: cluster.socket });

  // An interrupted run skips the teardown. This shell's input closes however the run ends, and it then cleans up.
  const cleanUp = 'read -r _; kill -QUIT "$(head -n 1 "$1/postgres/postmaster.pid")" && sleep 1; rm -rf "$1"';
  const janitor = spawn("sh", ["-c", cleanUp, "sh", dataDir], { detached: true, stdio: ["pipe", "ignore", "ignore"] });

  return async () => {
    await cluster.close();
    await remove();
    janitor.stdin.end();
  };
}
