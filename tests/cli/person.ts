import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bin, run } from "../process/program.ts";
import { scratchDir } from "../process/scratch.ts";

/** Someone at a terminal, with an empty home folder and only these variables. */
export function person(variables = {}) {
  const home = scratchDir();
  const env = { PATH: process.env.PATH, HOME: home, TZ: "UTC", ...variables };
  const start = (args: string[], options = {}) =>
    run([process.execPath, bin, ...args], env, { cwd: home, input: "", ...options, env: { ...env, ...options.env } });
  async function ends(exitCode: number, args: string[], options = {}) {
    const result = await start(args, options);
    expect(result.exitCode, result.all).toBe(exitCode);
    return result;
  }
  return {
    home,
    env,
    start,
    /** The stdout of a command that must succeed. */
    ok: async (args: string[], options = {}) => (await ends(0, args, options)).stdout,
    json: async (args: string[], options = {}) => JSON.parse((await ends(0, [...args, "--json"], options)).stdout),
    /** All that a command says, which must fail. */
    fails: async (args: string[], options = {}) => (await ends(1, args, options)).all,
    read: (path: string) => (existsSync(join(home, path)) ? readFileSync(join(home, path), "utf8") : undefined),
  };
}

export const loggedIn = (broker, { token }) => person({ BROKER_URL: broker.url, BROKER_TOKEN: token });
