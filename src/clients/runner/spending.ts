import type { Entry } from "./profile.ts";
import { readJson, writeJson } from "./state-folder.ts";

/** Less than this starts nothing useful. */
const SMALLEST_BUDGET = 0.000_1;

export type Spending = ReturnType<typeof openSpending>;

/** What each profile has cost on this runner since local midnight. It is kept here, where no caller can reset it. */
export function openSpending(path: string, now = () => new Date()) {
  let ledger = readJson<{ day: string; spent: [string, number][] }>(path);
  const today = () => new Map(ledger?.day === now().toDateString() ? ledger.spent : []);
  const left = ({ name, profile }: Entry) =>
    (profile.daily_budget_usd ?? Infinity) - (today().get(name.toLowerCase()) ?? 0);

  return {
    isExhausted: (entry: Entry) => left(entry) < SMALLEST_BUDGET,

    /** The most a new run may spend, given what the running ones still may: 0 for nothing, undefined for no limit. */
    budgetFor(entry: Entry, running: (number | undefined)[]): number | undefined {
      const { max_budget_usd, daily_budget_usd, max_instances } = entry.profile;
      if (!daily_budget_usd) return max_budget_usd;
      const free = running.reduce<number>((rest, budget) => rest - (budget ?? 0), left(entry));
      if (free < SMALLEST_BUDGET) return 0;
      // Without a limit for one run, the first would otherwise take all and leave none for the other instances.
      return Number(Math.min(free, max_budget_usd ?? free / (max_instances - running.length)).toFixed(8));
    },

    add(name: string, cost: number) {
      const spent = today();
      spent.set(name.toLowerCase(), (spent.get(name.toLowerCase()) ?? 0) + cost);
      ledger = { day: now().toDateString(), spent: [...spent] };
      writeJson(path, ledger);
    },
  };
}
