import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import postgres from "postgres";
import { expect, test, vi } from "vitest";
import { prepareSocketDir, socketDirOf, socketName } from "../../src/db/private-cluster/folders.ts";
import { openPrivateCluster } from "../../src/db/private-cluster/index.ts";
import { postgresPid, postgresRuns, scratchDir } from "./scratch.ts";

async function query(cluster, text) {
  const sql = postgres(cluster.url, { max: 1, connect_timeout: 2 });
  return sql.unsafe(text).finally(() => sql.end());
}

test("two that open a new, awkwardly named folder at once share one Postgres, and the last to close stops it", async () => {
  const dataDir = join(scratchDir(), `my "data", $HOME's é ${"x".repeat(100)}`, "broker");
  const [first, second] = await Promise.all([openPrivateCluster(dataDir), openPrivateCluster(dataDir)]);
  expect(readdirSync(dataDir)).toEqual(["postgres"]);

  await query(first, "create table kept as select 7 as n");
  await first.close();
  expect(await query(second, "select n from kept")).toEqual([{ n: 7 }]);
  await second.close();
  expect(postgresRuns(dataDir)).toBe(false);
});

test("it is durable, closed to others, keeps values out of its log, and comes back when it dies", async () => {
  // Under root, the account that runs Postgres may not enter this home.
  const home = scratchDir();
  chmodSync(home, 0o700);
  const dataDir = join(home, "data");
  const cluster = await openPrivateCluster(dataDir);
  const [settings] = await query(
    cluster,
    `select current_setting('fsync') as fsync, current_setting('synchronous_commit') as commit,
       current_setting('listen_addresses') as addresses, lower('ÄБ') as lowered`,
  );
  expect(settings).toEqual({ fsync: "on", commit: "on", addresses: "", lowered: "äб" });
  expect(statSync(dirname(cluster.socket)).mode & 0o077).toBe(0);
  expect(statSync(home).mode & 0o077).toBe(0);

  await expect(query(cluster, "select 'a private message'::int")).rejects.toThrow("a private message");
  expect(readFileSync(join(dataDir, "postgres", "postgres.log"), "utf8")).not.toContain("a private message");

  await query(cluster, "create table kept as select 7 as n");
  const crashed = postgresPid(dataDir);
  process.kill(crashed, "SIGQUIT");
  await vi.waitFor(() => expect(postgresPid(dataDir)).not.toBe(crashed), 20_000);
  await vi.waitFor(async () => expect(await query(cluster, "select n from kept")).toEqual([{ n: 7 }]), 20_000);
  await cluster.close();
  expect(postgresRuns(dataDir)).toBe(false);
});

test("data of a major version that is not installed is left alone, and the version is named", async () => {
  const dataDir = scratchDir();
  mkdirSync(join(dataDir, "postgres"));
  writeFileSync(join(dataDir, "postgres", "PG_VERSION"), "99\n");
  await expect(openPrivateCluster(dataDir)).rejects.toThrow("was made by Postgres 99");
  expect(readdirSync(join(dataDir, "postgres"))).toEqual(["PG_VERSION"]);
});

test("a file where the data folder should be is reported with the setting that moves it", async () => {
  const file = join(scratchDir(), "file");
  writeFileSync(file, "");
  await expect(openPrivateCluster(file)).rejects.toThrow(/Cannot keep data in .*BROKER_DATA_DIR/);
});

test("a link in the place of the socket's folder is refused", async () => {
  const link = join(scratchDir(), "link");
  symlinkSync(scratchDir(), link);
  await expect(prepareSocketDir(link, {})).rejects.toThrow("is a link");
});

test("any data folder gets a socket of its own, whose path is short and needs no quoting", () => {
  const folder = fc.string({ unit: "grapheme", maxLength: 200, size: "max" }).map((name) => `/${name}/postgres`);
  const plain = fc.nat(200).map((length) => `/${"a".repeat(length)}/postgres`);
  const property = fc.property(fc.oneof(folder, plain), (dir) => {
    expect(`${socketDirOf(dir)}/${socketName}`).toMatch(/^[\w./-]{1,103}$/);
    expect(socketDirOf(dir)).not.toBe(socketDirOf(`${dir}2`));
  });
  fc.assert(property, { seed: 1 });
});
