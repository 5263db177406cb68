import { type Broker, perBroker } from "../features/broker.ts";

/** How many requests of one workspace start in one turn of the event loop, while another workspace is active too. */
const SHARE = 1;
const ACTIVE_MS = 1000;

interface Line {
  started: number;
  waiting: (() => void)[];
}

const states = perBroker(() => ({ last: 0, sharedUntil: 0, lines: new Map<number, Line>() }));

function nextTurn(lines: Map<number, Line>) {
  for (const [workspace, line] of lines) {
    const starting = line.waiting.splice(0, SHARE);
    line.started = starting.length;
    for (const start of starting) start();
    if (starting.length === 0) lines.delete(workspace);
  }
  if (lines.size > 0) setImmediate(nextTurn, lines);
}

/**
 * A call takes several turns of the event loop, and each lasts as long as all the work in it. So a workspace that sends
 * many requests at once has them spread over turns, and others pass between them. Gives a promise if this one must wait.
 */
export function awaitShare(broker: Broker, workspace: number): Promise<void> | undefined {
  const state = states(broker);
  const now = performance.now();
  if (state.last !== 0 && state.last !== workspace) state.sharedUntil = now + ACTIVE_MS;
  state.last = workspace;
  if (now > state.sharedUntil) return undefined;

  const { lines } = state;
  if (lines.size === 0) setImmediate(nextTurn, lines);
  const line = lines.get(workspace) ?? { started: 0, waiting: [] };
  lines.set(workspace, line);
  return line.started++ < SHARE ? undefined : new Promise((start) => line.waiting.push(start));
}
