import { type Agent, sending } from "../harness/contenders.ts";
import { seed, sizes, startRoomyBroker } from "../harness/large.ts";
import { median, runFor, type Step } from "../harness/measure.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

const FLOODERS = 32;
const SEARCHERS = 16;

export default async function neighbours(stage: Stage) {
  const broker = await startRoomyBroker(stage);
  await seed(broker, { ...sizes.large, messages: stage.quick ? 200_000 : sizes.large.messages });
  const admin = () => broker.connect(broker.adminToken, "mcp-2026");
  const many = <T>(count: number, make: (n: number) => Promise<T>) =>
    Promise.all(Array.from({ length: count }, (_, n) => make(n)));

  const owner = await broker.connect(broker.adminToken, "rest");
  const { token } = await owner.call<{ token: string }>("create_workspace", { name: "quiet" });
  const quietAgent = (name: string) => broker.agent(name, "mcp-2026", { admin: token });
  const quiet = [sending(await quietAgent("from"), await quietAgent("to"))];
  const sink: Agent = await broker.agent("sink", "rest");
  const purger = await admin();

  const noises: Record<string, Step[]> = {
    flooding: await many(FLOODERS, async (n) => sending(await broker.agent(`flood-${n}`, "mcp-2026"), sink)),
    searching: await many(SEARCHERS, async () => {
      const searcher = await admin();
      return () => searcher.call("get_history", { search: "in no message" });
    }),
    purging: [() => purger.call("purge_history", { before_date: "2999-01-01" })],
  };

  const { warmUpSeconds, roundSeconds, rounds } = stage.pace;
  await Promise.all([runFor(warmUpSeconds, quiet), runFor(warmUpSeconds, noises.flooding ?? [])]);
  for (const [name, noise] of Object.entries(noises)) {
    const [alone, beside]: [number[], number[]] = [[], []];
    // A purge leaves nothing for a second round, and a round of searches takes long to drain.
    for (let round = 0; round < (name === "flooding" ? rounds : 1); round++) {
      alone.push((await runFor(roundSeconds, quiet)).median);
      const [figures] = await Promise.all([runFor(roundSeconds, quiet), runFor(roundSeconds, noise)]);
      beside.push(figures.median);
    }
    const [usual, now] = [median(alone), median(beside)];
    console.log(`\nA send while another workspace is ${name}: ${now.toFixed(2)} ms; alone: ${usual.toFixed(2)} ms`);
    printTarget("median over the usual", now / usual, { atMost: 3 });
  }
}
