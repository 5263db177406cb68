import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { findPrograms } from "../../src/db/private-cluster/programs.ts";
import { scratchDir } from "./scratch.ts";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const bin = join(root, "dist", "main.js");

// A Postgres that `npm test` installed is in the real user's data folder, which a new user would not look in.
const PATH = [process.env.PATH, await findPrograms({})].filter(Boolean).join(delimiter);

/** The whole environment of someone who has never run the broker. */
export function newUser(home = scratchDir()) {
  return { PATH, HOME: home, BROKER_DATA_DIR: join(home, "broker data"), PORT: "0" };
}

/** Runs a command with exactly this environment. A failure is a result, not an exception. */
export function run(command, env, options = {}) {
  const child = execa(command[0], command.slice(1), { env, extendEnv: false, all: true, reject: false, ...options });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  return child;
}

export const agentBroker = (args, env) => run([process.execPath, bin, ...args], env);

/** Waits until a `serve` says that it is up, and reads its address and any token from what it printed. */
export async function whenServing(child) {
  let output = "";
  const up = new Promise((resolve) =>
    child.all.on("data", (chunk) => {
      output += chunk;
      // It says all it has to say in one write.
      if (output.includes("Agent Broker is serving")) resolve();
    }),
  );
  const ended = await Promise.race([up, child]);
  if (ended) throw new Error(`serve ended with status ${ended.exitCode}:\n${ended.all}`);
  return {
    url: /is serving (\S+)\/mcp/.exec(output)[1],
    token: /Bearer (\S+)"/.exec(output)?.[1],
    output,
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return Promise.resolve(child);
    },
  };
}

export const serve = (env) => whenServing(agentBroker(["serve"], env));

export async function call({ url, token }, operation, args = {}) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(`${url}/api/v1/${operation}`, { method: "POST", headers, body: JSON.stringify(args) });
  return response.json();
}
