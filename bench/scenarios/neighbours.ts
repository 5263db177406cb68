import { type Agent, sending } from "../harness/contenders.ts";
import { seed, sizes, startRoomyBroker } from "../harness/large.ts";
import { type Figures, runFor, type Step } from "../harness/measure.ts";
import { printFigures, printTarget } from "../harness/report.ts";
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

  const seconds = stage.pace.roundSeconds * 2;
  await runFor(stage.pace.warmUpSeconds, quiet);
  const figures: Record<string, Figures> & { alone: Figures } = { alone: await runFor(seconds, quiet) };
  for (const [name, noise] of Object.entries(noises)) {
    [figures[name]] = await Promise.all([runFor(seconds, quiet), runFor(seconds, noise)]);
  }
  printFigures("One client's sends, while another workspace is", figures);
  for (const name of Object.keys(noises)) {
    printTarget(`median beside ${name}`, (figures[name] as Figures).median / figures.alone.median, { atMost: 3 });
  }
}
