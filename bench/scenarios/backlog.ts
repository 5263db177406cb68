import { startBroker } from "../harness/broker.ts";
import { type Agent, content } from "../harness/contenders.ts";
import { compare } from "../harness/measure.ts";
import { printFigures, printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

const SENDERS = 50;

const calls = {
  send_message: { to: "sink", content },
  poll_messages: { limit: 1 },
  heartbeat: {},
  get_state: { key: "phase" },
  list_channels: {},
};

export default async function backlog(stage: Stage) {
  const unread = stage.quick ? 5000 : 50_000;
  const broker = await startBroker(stage);
  const [usual, swamped] = [await broker.agent("usual", "mcp-2026"), await broker.agent("swamped", "mcp-2026")];
  const sink = await broker.agent("sink", "rest");
  await sink.call("send_message", { to: "usual", content });
  await Promise.all(
    Array.from({ length: SENDERS }, async () => {
      const sender = await broker.connect(sink.token, "rest", { as: "sink" });
      for (let n = 0; n < unread / SENDERS; n++) await sender.call("send_message", { to: "swamped", content });
    }),
  );

  const pace = { ...stage.pace, warmUpSeconds: 1, roundSeconds: 0.3 };
  for (const [name, args] of Object.entries(calls)) {
    const stepsOf = (agent: Agent) => [() => agent.call(name, args)];
    const figures = await compare(pace, { usual: stepsOf(usual), swamped: stepsOf(swamped) });
    printFigures(`${name}, with 1 message unread and with ${unread}`, figures);
    printTarget("median over the usual", figures.swamped.median / figures.usual.median, { atMost: 2 });
  }
}
