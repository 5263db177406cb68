import { setTimeout as sleep } from "node:timers/promises";
import { createMachine, installPlugin, openWindow, startModel, use } from "../../tests/support/real-clients/index.ts";
import { startBroker } from "../harness/broker.ts";
import { median } from "../harness/measure.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

/** From a send on one instance until the real Claude Code, idle on another, asks its model for a turn. Needs tmux. */
export default async function doorbell(stage: Stage) {
  const broker = await startBroker(stage);
  const sender = await broker.agent("sender", "mcp-2026", await broker.startInstance());
  const model = await startModel(function* () {
    const { messages } = yield use("poll_messages");
    yield use("ack_message", { message_id: messages.map(({ id }: { id: number }) => id) });
    return `read ${messages[0].id}.`;
  });
  stage.defer(model.stop);
  const machine = await createMachine("claude", model.url);
  stage.defer(machine.remove);
  await installPlugin(machine, broker.url, broker.adminToken);
  await openWindow(machine, { env: { BROKER_AGENT: "sleeper" } });

  const times: number[] = [];
  while (times.length < (stage.quick ? 5 : 25)) {
    // Long enough for the window to be idle, and for Claude Code not to take the rings for a burst.
    await sleep(2000);
    const start = performance.now();
    const { message_id } = await sender.call<{ message_id: number }>("send_message", { to: "sleeper", content: "hi" });
    const turn = await model.exchange(({ prompt }) => prompt.includes(`#${message_id})`));
    times.push(turn.at - start);
    await model.said(`read ${message_id}.`);
  }
  console.log(`\nFrom a send to the idle window's turn (slowest: ${Math.max(...times).toFixed(0)} ms)`);
  printTarget("median ms", median(times), { atMost: 250 });
}
