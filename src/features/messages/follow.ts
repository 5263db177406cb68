import type { Hint } from "../../core/bus.ts";
import type { Broker } from "../broker.ts";
import type { Principal } from "../operation.ts";
import { visibleIds } from "./visibility.ts";

/**
 * Turns hints about new messages into the ids that a token may read, in order. Hints that come during a query are
 * merged into the next one, so a stream never has more than one in flight.
 */
export function followMessages(
  broker: Broker,
  principal: Principal,
  onIds: (ids: number[]) => void,
  onError: () => void,
) {
  let range: { first: number; last: number } | undefined;
  let reading = false;

  async function read() {
    reading = true;
    while (range) {
      const { first, last } = range;
      range = undefined;
      await visibleIds(broker.db, principal, first, last).then(onIds, onError);
    }
    reading = false;
  }

  return ({ first, id }: Hint) => {
    if (first === undefined || id === undefined) return;
    range = { first: range?.first ?? first, last: id };
    if (!reading) void read();
  };
}
