import { Command, InvalidArgumentError, Option } from "commander";
import { longestSleep } from "./check.ts";
import { faults } from "./faults.ts";
import { report } from "./report.ts";
import { type Plan, runChaos } from "./run.ts";
import { sabotageNames } from "./sabotage.ts";

function whole(text: string) {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const plan = new Command("npm run chaos --")
  .option("--seed <text>", "decides the faults and the clients' choices", "1")
  .option("--messages <count>", "accept at least this many", whole, 100_000)
  .option("--faults <count>", "strike this often", whole, 50)
  .addOption(new Option("--only <fault...>", "these faults alone").choices(Object.keys(faults)))
  .option("--in-turn", "one fault at a time")
  .addOption(new Option("--sabotage <guarantee...>", "break these, to see the checker fail").choices(sabotageNames))
  .parse()
  .opts<Plan>();

const { history, network, struck, violations } = await runChaos({
  ...plan,
  onFault: (fault, accepted) => console.log(`${String(accepted).padStart(7)} accepted: ${fault}`),
});

const kinds = Object.keys(faults).map((kind) => `${struck.filter((fault) => fault === kind).length} ${kind}`);
console.log(`\nSeed ${plan.seed}, ${struck.length} faults: ${kinds.join(", ")}`);
console.log(`${network.retries} calls repeated, ${network.dropped} responses dropped`);
console.log(`The slowest wake took ${Math.round(Math.max(...history.wakes.map(longestSleep)))} ms`);
report(history, violations);
