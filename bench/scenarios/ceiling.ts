import { build } from "esbuild";
import { startBroker } from "../harness/broker.ts";
import type { Surface } from "../harness/client.ts";
import { type Agent, sending } from "../harness/contenders.ts";
import { compare, type Step } from "../harness/measure.ts";
import type { Stage } from "../harness/stage.ts";

const CLIENTS = 32;
const program = "dist/bench/ceiling.js";

/** Each agent holds one unread message, the first that was sent to it. */
const calls: Record<string, (agent: Agent, other: Agent, unread: number) => Step> = {
  poll_messages: (agent) => () => agent.call("poll_messages"),
  ack_message: (agent, _other, unread) => () => agent.call("ack_message", { message_id: [unread] }),
  send_message: sending,
};

export default async function ceiling(stage: Stage) {
  const entryPoints = ["bench/ceiling/server.ts"];
  await build({ entryPoints, outfile: program, bundle: true, platform: "node", format: "esm", packages: "external" });
  const broker = await startBroker(stage);
  const urls = { broker: broker.url, ceiling: (await broker.startInstance({}, [program])).url };
  const sink = await broker.agent("sink", "rest");
  const pace = { ...stage.pace, rounds: Math.min(stage.pace.rounds, 3), roundSeconds: 1, warmUpSeconds: 2 };

  async function agentsOn(side: keyof typeof urls, surface: Surface) {
    const all = [];
    for (let n = 0; n < CLIENTS; n++) {
      const agent = await broker.agent(`${side}-${surface}-${n}`, surface, { url: urls[side] });
      const { message_id } = await sink.call<{ message_id: number }>("send_message", { to: agent.name, content: "Hi" });
      all.push({ agent, unread: message_id });
    }
    return all;
  }

  const rows: Record<string, object> = {};
  for (const surface of ["mcp-2025", "mcp-2026", "rest"] as const) {
    const [real, empty] = [await agentsOn("broker", surface), await agentsOn("ceiling", surface)];
    for (const [name, stepOf] of Object.entries(calls)) {
      const steps = (all: typeof real) => all.map(({ agent, unread }) => stepOf(agent, sink, unread));
      const { broker, ceiling } = await compare(pace, { broker: steps(real), ceiling: steps(empty) });
      rows[`${name}, ${surface}`] = {
        "a second": Math.round(broker.perSecond),
        "without a database": Math.round(ceiling.perSecond),
        "% of that": Math.round((100 * broker.perSecond) / ceiling.perSecond),
      };
    }
  }
  console.log(`\nThe hot calls beside their ceiling, ${CLIENTS} clients`);
  console.table(rows);
}
