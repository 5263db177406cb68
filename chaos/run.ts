import { setTimeout as sleep } from "node:timers/promises";
import { check } from "./check.ts";
import { deploy, type Instance } from "./deployment.ts";
import { type Fault, faults } from "./faults.ts";
import { emptyHistory } from "./history.ts";
import { createRandom } from "./random.ts";
import { type Sabotage, sabotage } from "./sabotage.ts";
import { startWorkload } from "./workload.ts";

export interface Plan {
  seed: string;
  /** At least this many are accepted, and the faults are spread among them. */
  messages: number;
  faults: number;
  only?: Fault[];
  /** One fault at a time, on each instance in turn. Otherwise each instance has its own, and they overlap. */
  inTurn?: boolean;
  sabotage?: Sabotage[];
  onFault?(fault: Fault, accepted: number): void;
}

export async function runChaos(plan: Plan) {
  const history = emptyHistory();
  const deployment = await deploy({ onSurprise: (what) => history.surprises.push(what) });
  try {
    for (const name of plan.sabotage ?? []) await sabotage(deployment.sql, name);
    const workload = await startWorkload(deployment, history, { seed: plan.seed });
    const { network } = workload;
    const dealer = createRandom(`${plan.seed} faults`);
    const struck: Fault[] = [];
    const deck: Fault[] = [];
    const untilAccepted = async (count: number) => {
      while (history.accepted.length < count && history.surprises.length === 0) await sleep(20);
    };

    async function strike(instances: Instance[]) {
      for (let turn = 0; struck.length < plan.faults && history.surprises.length === 0; turn++) {
        // Dealt from a shuffled deck, so that even a short run has every kind.
        if (deck.length === 0) deck.push(...dealer.shuffle(plan.only ?? (Object.keys(faults) as Fault[])));
        const fault = deck.pop() as Fault;
        const random = createRandom(`${plan.seed} fault ${struck.push(fault)}`);
        // Spread over the messages, so that every fault strikes traffic.
        await untilAccepted((plan.messages * struck.length) / (plan.faults + 1));
        await sleep(random.between(0, 500));
        plan.onFault?.(fault, history.accepted.length);
        await faults[fault]({ deployment, instance: instances[turn % instances.length] as Instance, network, random });
      }
    }
    const { instances } = deployment;
    await Promise.all(plan.inTurn ? [strike(instances)] : instances.map((instance) => strike([instance])));
    await untilAccepted(plan.messages);
    await workload.finish();
    return { history, network, struck, violations: check(history) };
  } finally {
    await deployment.close();
  }
}
