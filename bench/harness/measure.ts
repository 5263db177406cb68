/** One client's unit of work. It is repeated back to back, and each repeat is timed. */
export type Step = () => Promise<unknown>;

export interface Figures {
  perSecond: number;
  /** Milliseconds. */
  median: number;
  p99: number;
  /** Every step that finished, warm-up included, to check against what was stored. */
  completed: number;
}

export interface Pace {
  warmUpSeconds: number;
  roundSeconds: number;
  rounds: number;
}

export function percentile(values: number[], fraction: number): number {
  return Float64Array.from(values).sort()[Math.floor((values.length - 1) * fraction)] ?? Number.NaN;
}

export const median = (values: number[]) => percentile(values, 0.5);

/** The milliseconds that a piece of work takes. */
export async function timed(work: Step): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs all the steps side by side for a time. */
export async function runFor(seconds: number, steps: Step[]): Promise<Figures> {
  const times: number[] = [];
  const start = performance.now();
  const end = start + seconds * 1000;
  await Promise.all(
    steps.map(async (step) => {
      for (let before = performance.now(); before < end; before = performance.now()) {
        await step();
        times.push(performance.now() - before);
      }
    }),
  );
  return {
    perSecond: (times.length * 1000) / (performance.now() - start),
    median: percentile(times, 0.5),
    p99: percentile(times, 0.99),
    completed: times.length,
  };
}

/**
 * Warms each contender up, then gives them rounds in turn, so that a slow spell of the machine falls on all alike.
 * Each figure is the median over the rounds.
 */
export async function compare<Name extends string>(
  pace: Pace,
  contenders: Record<Name, Step[]>,
): Promise<Record<Name, Figures>> {
  const runs = Object.entries<Step[]>(contenders).map(([name, steps]) => ({ name, steps, all: [] as Figures[] }));
  for (let round = 0; round <= pace.rounds; round++) {
    for (const { steps, all } of runs) all.push(await runFor(round ? pace.roundSeconds : pace.warmUpSeconds, steps));
  }
  return Object.fromEntries(runs.map(({ name, all }) => [name, summarise(all)])) as Record<Name, Figures>;
}

function summarise(all: Figures[]): Figures {
  const measured = all.slice(1);
  const middle = (key: keyof Figures) =>
    percentile(
      measured.map((round) => round[key]),
      0.5,
    );
  const completed = all.reduce((sum, round) => sum + round.completed, 0);
  return { perSecond: middle("perSecond"), median: middle("median"), p99: middle("p99"), completed };
}
