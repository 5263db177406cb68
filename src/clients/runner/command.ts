import envPaths from "env-paths";
import { StartupError } from "../../core/errors.ts";
import { profilesPath } from "../profiles-path.ts";
import { CallError } from "../sdk/index.ts";
import { type RunnerOptions, runRunner } from "./index.ts";

type Options = Pick<RunnerOptions, "login" | "brokerId" | "folder" | "onConnected">;

/** A runner with this process's settings and terminal, until `stop` resolves. */
export async function runUntil(stop: Promise<unknown>, options: Options) {
  const stopping = new AbortController();
  void stop.then(() => stopping.abort());
  // A closed terminal must not end the runner before it has stopped its children and reported them.
  process.stdout.on("error", () => {});
  try {
    await runRunner({
      ...options,
      profilesPath: profilesPath(process.env),
      stateRoot: envPaths("agent-broker-runner", { suffix: "" }).data,
      env: process.env,
      log: (line) => console.log(line.replace(/\p{Cc}/gu, " ")),
      signal: stopping.signal,
    });
  } catch (error) {
    throw error instanceof CallError ? new StartupError(`The runner has stopped. ${error.message}`) : error;
  }
}
