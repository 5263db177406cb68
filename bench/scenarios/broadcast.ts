import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { content, sending } from "../harness/contenders.ts";
import { gatherCrowd } from "../harness/crowd.ts";
import { startRoomyBroker } from "../harness/large.ts";
import { median, runFor } from "../harness/measure.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

const WAITERS = 1000;

export default async function broadcast(stage: Stage) {
  const broker = await startRoomyBroker(stage);
  const crowd = await gatherCrowd(broker, WAITERS, "mcp-2026");
  const [sender, sink] = [await broker.agent("sender", "mcp-2026"), await broker.agent("sink", "rest")];
  const sendOne = [sending(sender, sink)];
  await runFor(stage.pace.warmUpSeconds, sendOne);

  const [singles, broadcasts]: [number[], number[]] = [[], []];
  let ack: number[] = [];
  for (let round = 0; round < stage.pace.rounds * 2 + 1; round++) {
    singles.push((await runFor(0.3, sendOne)).median);
    const waits = crowd.map((agent) => agent.call<{ messages: { id: number }[] }>("poll_messages", { ack, wait: 30 }));
    await sleep(1000);
    const start = performance.now();
    const sent = sender.call<{ message_id: number }>("send_message", { to: "all", content });
    const answers = await Promise.all(waits);
    broadcasts.push(performance.now() - start);
    ack = [(await sent).message_id];
    assert(answers.every(({ messages }) => messages.length === 1 && messages[0]?.id === ack[0]));
  }
  const [all, one] = [median(broadcasts), median(singles)];
  console.log(`\nA broadcast to ${WAITERS} waiting agents: ${all.toFixed(0)} ms; one send: ${one.toFixed(2)} ms`);
  printTarget("its time, in single sends", all / one, { atMost: 150 });
}
