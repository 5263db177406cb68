import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Argument, Command } from "commander";
import { openPrivateCluster } from "../src/db/private-cluster/index.ts";
import { openStage, type Scenario } from "./harness/stage.ts";

const scenarios = readdirSync("bench/scenarios").map((file) => basename(file, ".ts"));
const command = new Command("npm run bench --")
  .addArgument(new Argument("[scenario...]", "which to run; all by default").choices(scenarios))
  .option("--quick", "one short round: shows that a scenario works, not how fast it is")
  .option("--profile <folder>", "write the broker's CPU profiles there; profiling distorts the figures")
  .parse();
const { quick = false, profile } = command.opts<{ quick?: boolean; profile?: string }>();

execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
const dataDir = mkdtempSync(join(tmpdir(), "broker-bench-"));
const cluster = await openPrivateCluster(dataDir, { maxConnections: 200 });
console.log(`Node ${process.version}, ${availableParallelism()} cores shared by the servers, Postgres and the load`);

try {
  for (const name of command.args.length ? command.args : scenarios) {
    const scenario: Scenario = (await import(`./scenarios/${name}.ts`)).default;
    const stage = openStage({ postgresUrl: cluster.url, postgresSocket: cluster.socket, quick, profileDir: profile });
    await scenario(stage).finally(stage.close);
  }
} finally {
  await cluster.close();
  rmSync(dataDir, { recursive: true });
}
