import { againstBaseline, eras, sending } from "../harness/contenders.ts";
import { printFigures, printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

export default async function send(stage: Stage) {
  const figures = await againstBaseline(stage, 32, sending);
  printFigures("Sends from 32 clients", figures);
  for (const era of eras) {
    printTarget(`${era} rate over the baseline's`, figures[era].perSecond / figures.baseline.perSecond, { atLeast: 5 });
    printTarget(`${era} p99 over the baseline's`, figures[era].p99 / figures.baseline.p99, { atMost: 0.25 });
  }
}
