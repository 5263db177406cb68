import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { BenchBroker } from "../harness/broker.ts";
import { gatherCrowd } from "../harness/crowd.ts";
import { startRoomyBroker } from "../harness/large.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

const WAITS = 5000;

/** Waits are opened this many at a time, ten times a second. */
const WAVE = 100;

/** A connection of Postgres reports its counts at most ten seconds late. */
const REPORT_LAG_SECONDS = 11;

async function transactionsPerSecond({ database: { sql } }: BenchBroker, seconds: number) {
  async function soFar() {
    const [row] = await sql`
      select xact_commit + xact_rollback as total from pg_stat_database where datname = current_database()`;
    return Number(row?.total);
  }
  await sleep(REPORT_LAG_SECONDS * 1000);
  const before = await soFar();
  await sleep(seconds * 1000);
  return ((await soFar()) - before) / seconds;
}

const residentMb = (pid: number) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

export default async function waits(stage: Stage) {
  const seconds = stage.quick ? 5 : 20;
  const broker = await startRoomyBroker(stage);
  const crowd = await gatherCrowd(broker, WAITS, "mcp-2026");
  const sender = await broker.agent("sender", "rest");
  const idle = { queries: await transactionsPerSecond(broker, seconds), mb: residentMb(broker.pid) };

  const waiting = [];
  for (const agent of crowd) {
    waiting.push(agent.call<{ messages: unknown[] }>("poll_messages", { wait: 50 }));
    if (waiting.length % WAVE === 0) await sleep(100);
  }
  await sleep(3000);
  const asleep = { queries: await transactionsPerSecond(broker, seconds), mb: residentMb(broker.pid) };
  await sender.call("send_message", { to: "all", content: "Wake up" });
  assert((await Promise.all(waiting)).every(({ messages }) => messages.length === 1));

  const shown = ({ queries, mb }: typeof idle) => ({ "queries a second": +queries.toFixed(1), MB: Math.round(mb) });
  console.log(`\nOne instance with ${WAITS} agents connected`);
  console.table({ "none waiting": shown(idle), "all waiting": shown(asleep) });
  console.log(`After all were woken at once: ${residentMb(broker.pid).toFixed(0)} MB`);
  printTarget("resident memory, MB", asleep.mb, { atMost: 300 });
  printTarget("queries a second that the waits add", asleep.queries - idle.queries, { atMost: 5 });
}
