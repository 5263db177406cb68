import { createHash } from "node:crypto";

export type Random = ReturnType<typeof createRandom>;

/** The same seed makes the same choices. What the machine's timing makes of them differs from run to run. */
export function createRandom(seed: string) {
  let draws = 0;
  const next = () => createHash("sha1").update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (probability: number) => next() < probability,
    between: (low: number, high: number) => low + next() * (high - low),
    pick: <T>(items: readonly T[]) => items[Math.floor(next() * items.length)] as T,
    shuffle: <T>(items: readonly T[]) =>
      items
        .map((item) => ({ item, rank: next() }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
}
