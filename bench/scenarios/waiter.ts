import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startBroker } from "../harness/broker.ts";
import { content, eras } from "../harness/contenders.ts";
import { median, timed } from "../harness/measure.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

/** Long enough for a poll to have looked and gone to sleep. The lone send follows the same pause. */
const SETTLE_MS = 4;

export default async function waiter(stage: Stage) {
  const broker = await startBroker(stage);
  const { url } = await broker.startInstance();
  await broker.agent("sink", "rest");
  const rounds = stage.quick ? 200 : 1500;

  for (const era of eras) {
    const [sender, reader] = [await broker.agent(`from-${era}`, era), await broker.agent(`to-${era}`, era, { url })];
    const [alone, handedOver]: [number[], number[]] = [[], []];
    let ack: number[] = [];
    for (let round = 0; round < rounds; round++) {
      await sleep(SETTLE_MS);
      alone.push(await timed(() => sender.call("send_message", { to: "sink", content })));
      const waiting = reader.call<{ messages: { id: number }[] }>("poll_messages", { ack, wait: 10 });
      await sleep(SETTLE_MS);
      const start = performance.now();
      const sending = sender.call<{ message_id: number }>("send_message", { to: reader.name, content });
      ack = (await waiting).messages.map(({ id }) => id);
      handedOver.push(performance.now() - start);
      assert.deepEqual(ack, [(await sending).message_id]);
    }
    const [send, arrival] = [alone, handedOver].map((times) => median(times.slice(rounds / 2))) as [number, number];
    console.log(`\nTo a waiter on another instance, ${era}: ${arrival.toFixed(2)} ms; one send: ${send.toFixed(2)} ms`);
    printTarget("arrival over one send's median", arrival / send, { atMost: 2.5 });
  }
}
