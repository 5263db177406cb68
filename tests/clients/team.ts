import { onTestFinished } from "vitest";
import { eventually, patientHooks, peer } from "../plugin/desk.ts";
import { startBroker } from "../support/harness.ts";
import { createMachine, installPlugin, openWindow, type Script, startModel } from "../support/real-clients/index.ts";

/** A model, and a way to get computers whose client talks to it, all removed after the test. */
export async function withModel(script: Script) {
  const model = await startModel(script);
  onTestFinished(model.stop);
  async function machineWith(client) {
    const machine = await createMachine(client, model.url);
    onTestFinished(machine.remove);
    return machine;
  }
  return { model, machineWith };
}

/** A broker whose users each have the real Claude Code and the plugin. */
export async function startTeam(script: Script, env = {}) {
  const broker = await startBroker({ env });
  const { model, machineWith } = await withModel(script);

  async function member(name: string, url = broker.url) {
    const user = await broker.user(name);
    const machine = await machineWith("claude");
    machine.env.BROKER_HOOK_TIMEOUT = patientHooks;
    await installPlugin(machine, url, user.token);
    /** Opens a window, and waits until mail can wake its agent. */
    async function open(agent = `${name}-shop`, options = {}) {
      const window = await openWindow(machine, options);
      await eventually(() => peer(user, agent)).toMatchObject({ wakeable: true });
      return window;
    }
    const openAs = (agent: string) => open(agent, { env: { BROKER_AGENT: agent } });
    return { ...user, machine, open, openAs };
  }
  return { broker, model, member };
}
