import assert from "node:assert/strict";
import { startBaseline } from "../baseline/index.ts";
import { startBroker } from "./broker.ts";
import type { Client } from "./client.ts";
import { compare, type Step } from "./measure.ts";
import type { Stage } from "./stage.ts";

export const eras = ["mcp-2025", "mcp-2026"] as const;

/** Every scenario sends messages of this size: 200 bytes. */
export const content = "The schema of /v2/orders changed; please regenerate the client. ".repeat(4).slice(0, 200);

export type Agent = Client & { name: string };

/**
 * Runs the same work on the baseline and on the broker in both eras. Each of `pairs` senders has a recipient of its
 * own, and each step sends one message. Fails unless every message that was accepted is in the database.
 */
export async function againstBaseline(stage: Stage, pairs: number, stepOf: (from: Agent, to: Agent) => Step) {
  const [baseline, broker] = [await startBaseline(stage), await startBroker(stage)];

  async function stepsOf(prefix: string, agent: (name: string) => Promise<Agent>): Promise<Step[]> {
    const steps = [];
    for (let i = 0; i < pairs; i++) {
      steps.push(stepOf(await agent(`${prefix}-from-${i}`), await agent(`${prefix}-to-${i}`)));
    }
    return steps;
  }

  const figures = await compare(stage.pace, {
    baseline: await stepsOf("baseline", baseline.agent),
    "mcp-2025": await stepsOf("mcp-2025", (name) => broker.agent(name, "mcp-2025")),
    "mcp-2026": await stepsOf("mcp-2026", (name) => broker.agent(name, "mcp-2026")),
  });
  assert.equal(await baseline.storedMessages(), figures.baseline.completed);
  assert.equal(await broker.storedMessages(), figures["mcp-2025"].completed + figures["mcp-2026"].completed);
  return figures;
}

export const sending = (from: Agent, to: Agent): Step => {
  const args = { to: to.name, content };
  return () => from.call("send_message", args);
};
