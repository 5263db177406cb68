import { once } from "node:events";
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { execa } from "execa";
import { endProcessTree } from "./process-tree.ts";
import type { Warden } from "./warden.ts";

const STDOUT_KEPT = 4_000_000;
const STDERR_KEPT = 2000;

/** Keeps the end of a stream, so that a child that prints without stopping costs no more than `limit`. */
function tail(stream: Readable, limit: number) {
  let text = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    text += chunk;
    if (text.length > 2 * limit) text = text.slice(-limit);
  });
  return async () => {
    // A process that left the family may hold the pipe open for good.
    await finished(stream, { signal: AbortSignal.timeout(500) }).catch(() => stream.destroy());
    return text.slice(-limit);
  };
}

type Options = { cwd: string; env: NodeJS.ProcessEnv; stdin: string; warden: Warden; grace: number };

/** Starts a program, without a shell, as the leader of a new process group. Throws if it cannot start. */
export async function startChild([program = "", ...args]: string[], { cwd, env, stdin, warden, grace }: Options) {
  const detached = process.platform !== "win32";
  const child = execa(program, args, { cwd, env, extendEnv: false, detached, buffer: false, reject: false });
  const { pid } = child;
  if (pid === undefined) throw await child;
  warden.watch(pid);
  const stdout = tail(child.stdout, STDOUT_KEPT);
  const stderr = tail(child.stderr, STDERR_KEPT);
  // A child is free not to read its task.
  child.stdin.on("error", () => {}).end(stdin);

  let ending: Promise<void> | undefined;
  const end = (first: NodeJS.Signals = "SIGTERM") => {
    ending ??= endProcessTree(pid, first, grace);
    return ending;
  };

  async function exit() {
    await once(child, "exit").catch(() => {});
    // What it left running goes with it. Windows has no group to ask, and may already have reused the pid.
    await (detached ? end() : ending);
    warden.release(pid as number);
    const [out, err] = await Promise.all([stdout(), stderr()]);
    return { exit_code: child.exitCode ?? undefined, signal: child.signalCode ?? undefined, stdout: out, stderr: err };
  }

  return { pid, end, exited: exit() };
}
