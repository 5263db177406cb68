import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { runRunner } from "../../src/clients/runner/index.ts";
import { gitEnv, node, scratch } from "./scratch.ts";

export const command = (argv, fields = {}) => ({ client: "command", command: argv, ...fields });
export const echo = (fields = {}) => command(["cat"], fields);
export const sleeper = (fields = {}) => command(["sleep", "600"], fields);

/** Runs until a file named `go` appears in its folder, and then prints its task. */
export const gated = (fields = {}) => command(["sh", "-c", "until [ -e go ]; do sleep 0.02; done; cat"], fields);

/** A profile whose program has `call(operation, args)`, which uses its run's token. */
export const scripted = (body, fields = {}) =>
  command(
    node(`const call = async (name, args = {}) => (await fetch(process.env.BROKER_URL + "/api/v1/" + name, {
      method: "POST", body: JSON.stringify(args),
      headers: { authorization: "Bearer " + process.env.BROKER_TOKEN, "content-type": "application/json" },
    })).json();
    (async () => { ${body} })();`),
    fields,
  );

export function writeProfiles(path, profiles) {
  writeFileSync(`${path}.new`, typeof profiles === "string" ? profiles : stringify({ profiles }));
  renameSync(`${path}.new`, path);
}

/** A real runner in this process, with real children. `folder` is where they start. */
export async function startRunner(url, user, profiles, { folder = scratch(), env = gitEnv, grace = 300 } = {}) {
  const profilesPath = join(folder, "profiles.yml");
  writeProfiles(profilesPath, profiles);
  const stopping = new AbortController();
  const lines = [];
  let ended;
  await new Promise((onConnected, reject) => {
    const settings = { profilesPath, folder, env, stateRoot: join(folder, "state"), grace };
    const hooks = { onConnected, signal: stopping.signal, log: (line) => lines.push(line) };
    ended = runRunner({ login: { url, token: user.token }, ...settings, ...hooks });
    ended.catch(reject);
  });
  async function stop() {
    stopping.abort();
    await ended.catch(() => {});
  }
  onTestFinished(stop);
  return {
    folder,
    ended,
    stop,
    write: (changed) => writeProfiles(profilesPath, changed),
    openGate: () => writeFileSync(join(folder, "go"), ""),
    said: (words) => until(() => lines.join("\n")).toMatch(words),
  };
}

export const until = (look) => expect.poll(look, { interval: 10, timeout: 20_000 });

/** Waits for the next `run` notice, acknowledges it, and gives its text. */
export async function nextNotice(agent) {
  const { messages } = await agent.call("poll_messages", { type: "run", from: "broker", limit: 1, wait: 50 });
  await agent.call("ack_message", { message_id: messages[0].id });
  return messages[0].content;
}

export const runsOf = async (user) => (await user.call("list_runs")).runs;
export const alertsOf = async (user) => (await user.call("list_alerts")).alerts.map(({ kind }) => kind);
export const peersOf = async (user) => (await user.call("list_peers")).peers.map(({ name }) => name);

/** In a new workspace: alice's runner on the last instance, and her agent `lead` on the first. */
export async function team(broker, profiles, options) {
  const workspace = await broker.workspace();
  const [alice, bob] = await Promise.all([workspace.user("alice"), workspace.user("bob")]);
  const runner = await startRunner(broker.servers.at(-1).url, alice, profiles, options);
  const lead = await alice.agent("lead");
  const spawn = (profile, args = {}) => lead.call("spawn_agent", { profile, task: "go", ...args });
  const refusal = (profile, args = {}) => lead.fail("spawn_agent", { profile, task: "go", ...args });
  return { ...workspace, alice, bob, runner, lead, spawn, refusal };
}
