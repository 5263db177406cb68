import assert from "node:assert/strict";
import { againstBaseline, content, eras } from "../harness/contenders.ts";
import { printFigures, printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

export default async function exchange(stage: Stage) {
  const figures = await againstBaseline(stage, 32, (from, to) => {
    let ack: number[] = [];
    return async () => {
      const sent = await from.call<{ message_id: number }>("send_message", { to: to.name, content });
      const { messages } = await to.call<{ messages: { id: number }[] }>("poll_messages", { ack });
      ack = messages.map(({ id }) => id);
      assert(ack.length === 1 && ack[0] === sent.message_id, "a poll returns the new message and no other");
    };
  });
  printFigures("Send, poll and acknowledge, 32 pairs", figures);
  for (const era of eras) {
    printTarget(`${era} rate over the baseline's`, figures[era].perSecond / figures.baseline.perSecond, { atLeast: 4 });
  }
}
