import { setTimeout as sleep } from "node:timers/promises";
import type { Network } from "./client.ts";
import type { Deployment, Instance } from "./deployment.ts";
import type { Kind } from "./proxy.ts";
import type { Random } from "./random.ts";

interface Scene {
  deployment: Deployment;
  instance: Instance;
  network: Network;
  random: Random;
}

const restart = (signal: "SIGTERM" | "SIGKILL") => async (scene: Scene) => {
  await scene.instance.stop(signal);
  await scene.instance.start();
};

const cut = (kind: Kind) => async (scene: Scene) => {
  const { proxy } = scene.instance;
  proxy.cut([kind], { lasting: true });
  await sleep(scene.random.between(0, 2000));
  proxy.heal();
};

/** Some stalls outlast every timeout and some none. Either way, what was held back then arrives late. */
const stall = (kind: Kind) => async (scene: Scene) => {
  const { proxy } = scene.instance;
  proxy.stall([kind], { lasting: scene.random.chance(0.5) });
  await sleep(scene.random.between(1000, 9000));
  proxy.heal();
};

/** Each strikes, lasts a while, and is over when it resolves. */
export const faults = {
  "kill-instance": restart("SIGKILL"),
  "restart-instance": restart("SIGTERM"),
  "crash-postgres": ({ deployment }) => deployment.crashPostgres(),
  "cut-listener": cut("listener"),
  "cut-queries": cut("query"),
  "stall-listener": stall("listener"),
  "stall-queries": stall("query"),
  async "stall-holding-lock"({ instance: { proxy }, random }) {
    // The words are in every send of the workload. None may come while another fault is under way.
    await Promise.race([proxy.stallInside("of sender-"), sleep(10_000)]);
    await sleep(random.between(1000, 9000));
    proxy.heal();
  },
  async "drop-responses"({ network }) {
    network.lossy++;
    await sleep(1500);
    network.lossy--;
  },
} satisfies Record<string, (scene: Scene) => Promise<void>>;

export type Fault = keyof typeof faults;
