import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { startBroker } from "../harness/broker.ts";
import { median, percentile } from "../harness/measure.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

/** Prints the moment its own process began. */
const program = ["-p", "performance.timeOrigin"];
const now = () => performance.timeOrigin + performance.now();

/** From a `spawn_agent` call on one instance to a process on a runner at another, beside starting it directly. */
export default async function spawn(stage: Stage) {
  const broker = await startBroker(stage);
  const second = await broker.startInstance();
  const lead = await broker.agent("lead", "mcp-2026");

  const home = mkdtempSync(join(tmpdir(), "bench-runner-"));
  stage.defer(() => rmSync(home, { recursive: true }));
  const profiles = { clock: { client: "command", command: [process.execPath, ...program], working_directory: home } };
  const path = join(home, "profiles.yml");
  writeFileSync(path, JSON.stringify({ profiles }));
  const env = { HOME: home, BROKER_URL: second.url, BROKER_TOKEN: lead.token, BROKER_PROFILES_PATH: path };
  const runner = execa(process.execPath, ["dist/main.js", "runner"], { env, extendEnv: false, reject: false });
  stage.defer(() => runner.kill() && runner);
  while ((await lead.call<{ profiles: unknown[] }>("list_profiles", {})).profiles.length === 0) {
    if (runner.exitCode !== null) throw new Error((await runner).stderr);
    await sleep(50);
  }

  const ways = {
    directly: async () => (await execa(process.execPath, program, { env, extendEnv: false })).stdout,
    async spawn_agent() {
      await lead.call("spawn_agent", { profile: "clock", task: "Go" });
      const { messages } = await lead.call<{ messages: { id: number; content: string }[] }>("poll_messages", {
        wait: 30,
      });
      await lead.call("ack_message", { message_id: messages.map(({ id }) => id) });
      return messages[0]?.content.split("\n").at(-1);
    },
  };
  const times = { directly: [] as number[], spawn_agent: [] as number[] };
  const [warmUp, rounds] = stage.quick ? [5, 20] : [30, 200];
  for (let round = -warmUp; round < rounds; round++) {
    for (const way of ["directly", "spawn_agent"] as const) {
      const called = now();
      const began = Number(await ways[way]());
      if (!began) throw new Error(`${way} did not give the program's output`);
      if (round >= 0) times[way].push(began - called);
    }
  }

  const summary = (all: number[]) => ({
    "median ms": +median(all).toFixed(1),
    "p99 ms": +percentile(all, 0.99).toFixed(1),
  });
  console.log("\nFrom the call to the start of the process, across two instances");
  console.table({ directly: summary(times.directly), spawn_agent: summary(times.spawn_agent) });
  const added = median(times.spawn_agent) - median(times.directly);
  printTarget("median ms added to starting it directly", added, { atMost: 50 });
}
