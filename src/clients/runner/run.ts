import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Outcome, StartOrder } from "../../features/runs/protocol.ts";
import { messageOf } from "../message-of.ts";
import { adapters } from "./adapters/index.ts";
import { startChild } from "./child.ts";
import { inheritedEnvironment } from "./environment.ts";
import type { Profile } from "./profile.ts";
import { Refused } from "./refusal.ts";
import type { Warden } from "./warden.ts";
import { addWorktree } from "./worktree.ts";

/** At six bytes a character in the worst JSON, this still fits in one request. */
const RESULT_SENT = 150_000;

/** What every run on one runner shares. */
export type Machine = { url: string; env: NodeJS.ProcessEnv; stateFolder: string; warden: Warden; grace: number };
export type Plan = { order: StartOrder; profile: Profile; folder: string; budget?: number };

const introduction = ({ name, spawned_by }: StartOrder, { role }: Profile) =>
  `You are the agent "${name}" (role: ${role}) on Agent Broker, started by ${spawned_by}. You are already registered, ` +
  "and the broker's tools act as you. Nobody is at the keyboard. Your run ends with your final message, which goes to " +
  `${spawned_by} as your result, so complete or release any task you hold before then.`;

function startFailure(error: unknown, program: string): Refused {
  if (error instanceof Refused) return error;
  const { code, stderr } = error as { code?: string; stderr?: string };
  const reasons: Record<string, string> = {
    ENOENT: "it was not found (ENOENT). Install it on the runner's machine, or put it on the runner's PATH",
    EACCES: "it is not executable (EACCES)",
  };
  return new Refused(
    "spawn_failed",
    `Could not start ${program}: ${reasons[code ?? ""] ?? (stderr || messageOf(error))}.`,
  );
}

/** Starts one run's process. Throws `Refused` if it cannot; after that, whatever happens is in `ended`. */
export async function startRun({ order, profile, folder, budget }: Plan, machine: Machine) {
  const adapter = adapters[profile.client];
  const label = `${order.name}-${order.run_id}-${order.ticket.slice(0, 4)}`;
  const scratch = join(machine.stateFolder, "scratch", label);
  const file = (name: string, content: string) => {
    const path = join(scratch, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  };
  const inherited = inheritedEnvironment(machine.env);
  const path = join(machine.stateFolder, "worktrees", label);
  const worktree = profile.worktree
    ? await addWorktree({ from: folder, path, branch: `broker/${label}`, env: inherited })
    : undefined;
  const cleanUp = () => {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    return worktree?.finish();
  };

  async function launch() {
    const cwd = worktree?.cwd ?? folder;
    const { token, task } = order;
    const env = {
      ...inherited,
      PWD: cwd,
      // Tells an installed plugin's hooks to stay out of this session.
      BROKER_RUN_ID: String(order.run_id),
      ...(token && { BROKER_URL: machine.url, BROKER_TOKEN: token }),
    };
    const notes = [token && introduction(order, profile), profile.additional_instructions];
    const instructions = notes.filter(Boolean).join("\n\n") || undefined;
    const mcpUrl = token && `${machine.url}/mcp`;
    const call = await adapter.invoke({ profile, task, cwd, env, instructions, mcpUrl, budget, file });
    return startChild(call.command, { ...machine, cwd, env: { ...env, ...call.env }, stdin: call.stdin });
  }
  const child = await launch().catch(async (error) => {
    await cleanUp();
    throw startFailure(error, profile.command?.[0] ?? profile.client);
  });

  let interrupted: "stopped" | "timed_out" | undefined;
  const stop = (why: typeof interrupted = "stopped") => {
    interrupted ??= why;
    void child.end(adapter.stopSignal);
  };
  const timer = setTimeout(stop, profile.timeout_seconds * 1000, "timed_out");

  async function end(): Promise<Outcome> {
    const { stdout, stderr, ...exit } = await child.exited;
    clearTimeout(timer);
    const report = adapter.read(stdout);
    const status = interrupted ?? report.status ?? (exit.exit_code === 0 ? "completed" : "failed");
    return {
      status,
      result: report.result?.trimEnd().slice(-RESULT_SENT),
      cost_usd: report.cost_usd,
      ...exit,
      stderr: status === "completed" ? undefined : stderr.trim(),
      // A folder that cannot be removed is no reason to lose the result.
      ...(await Promise.resolve()
        .then(cleanUp)
        .catch(() => undefined)),
    };
  }

  return { pid: child.pid, stop, ended: end() };
}
