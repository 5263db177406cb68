import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { seed, sizes, startRoomyBroker } from "../harness/large.ts";
import { median, timed } from "../harness/measure.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

const EMPTY = "an empty Node script";

/** Each command as a whole process, from a saved login, on a small workspace and on a large one. */
export default async function cli(stage: Stage) {
  const rows: Record<string, Record<string, number>> = {};
  const ratios: [string, number][] = [];
  for (const size of stage.quick ? (["small"] as const) : (["small", "large"] as const)) {
    const times = await timeCommands(stage, size);
    for (const [name, ms] of times) rows[name] = { ...rows[name], [`${size}, median ms`]: +ms.toFixed(1) };
    ratios.push([size, Number(times.get("send")) / Number(times.get(EMPTY))]);
  }
  console.log("\nCommands, from start to exit");
  console.table(rows);
  for (const [size, ratio] of ratios) printTarget(`send over ${EMPTY}, ${size} workspace`, ratio, { atMost: 3 });
}

async function timeCommands(stage: Stage, size: "small" | "large") {
  const broker = await startRoomyBroker(stage);
  await seed(broker, sizes[size]);
  const { token } = await broker.agent("reader", "rest");

  const home = mkdtempSync(join(tmpdir(), "bench-cli-"));
  stage.defer(() => rmSync(home, { recursive: true }));
  // Some inherited variables, such as NODE_EXTRA_CA_CERTS, slow every start of Node and would flatter the ratio.
  const options = { cwd: home, env: { HOME: home, PATH: process.env.PATH }, stdio: "pipe" } as const;
  const main = resolve("dist/main.js");
  execFileSync(process.execPath, [main, "login", broker.url], { ...options, input: token });
  writeFileSync(join(home, "empty.js"), "");
  execFileSync("git", ["init"], options);
  execFileSync("git", ["add", "empty.js"], options);

  const commands: [string, string[]][] = [
    [EMPTY, ["empty.js"]],
    ["send", [main, "send", "user:reader", "The build is green"]],
    ...[
      "--help",
      "inbox --ack",
      "status",
      "tasks",
      "call list_messages",
      "token list",
      "guard check",
      "open",
      "connect cursor",
    ].map((line): [string, string[]] => [line, [main, ...line.split(" ")]]),
  ];
  // In turns, so that a slow spell of the machine falls on all alike.
  const samples = new Map(commands.map(([name]) => [name, [] as number[]]));
  for (let round = -2; round < (stage.quick ? 9 : 41); round++) {
    for (const [name, args] of commands) {
      const ms = await timed(async () => execFileSync(process.execPath, args, options));
      if (round >= 0) samples.get(name)?.push(ms);
    }
  }
  return new Map([...samples].map(([name, all]) => [name, median(all)]));
}
