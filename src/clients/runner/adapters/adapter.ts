import type { ClientField, Profile } from "../profile.ts";

/** The broker's name among a child's MCP servers. */
export const SERVER = "broker";

export type Launch = {
  profile: Profile;
  task: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** The profile's additional instructions, after those that tell the agent who it is. */
  instructions?: string;
  /** Absent when the agent gets no broker tools. The token is in BROKER_TOKEN, and is only ever named. */
  mcpUrl?: string;
  /** The most this run may spend. */
  budget?: number;
  /** Writes a file that lasts as long as the run, and returns its path. */
  file: (name: string, content: string) => string;
};

type Invocation = { command: string[]; stdin: string; env?: NodeJS.ProcessEnv };

/** What a client's output says of its run. */
type Report = { result?: string; cost_usd?: number; status?: "failed" | "over_budget" };

export type Adapter = {
  enforces: ClientField[];
  permissionModes?: string[];
  /** The first signal of a stop, where SIGTERM is not the best. */
  stopSignal?: NodeJS.Signals;
  invoke: (launch: Launch) => Invocation | Promise<Invocation>;
  read: (stdout: string) => Report;
};

/** A flag with its value in one argument, so that no value can be taken for a flag; nothing when it has no value. */
export const option = (flag: string, value: string | number | undefined) =>
  value === undefined ? [] : [`${flag}=${value}`];

/** Clients run a prompt that starts with `/` or `!` as a command of their own. A task is only ever text. */
export const asPrompt = (task: string) => (/^\s*[/!]/.test(task) ? `Your task:\n\n${task}` : task);

/** Claude Code and Gemini CLI put the file that `@path` names into the prompt, whatever tools the agent has. */
export const escapeMentions = (text: string, mention: RegExp) => text.replace(mention, "\\@");

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
