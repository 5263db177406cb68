import { againstBaseline, eras, sending } from "../harness/contenders.ts";
import { printFigures, printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

export default async function latency(stage: Stage) {
  const figures = await againstBaseline(stage, 1, sending);
  printFigures("Sends from one client", figures);
  for (const era of eras) {
    printTarget(`${era} median over the baseline's`, figures[era].median / figures.baseline.median, { atMost: 0.5 });
  }
}
