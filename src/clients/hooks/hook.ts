import type { Broker } from "./broker.ts";

/** What Claude Code writes to a hook's standard input, as far as the plugin reads it. */
export type HookInput = {
  hook_event_name: string;
  session_id: string;
  cwd: string;
  /** Present when the event belongs to a subagent. */
  agent_id?: string;
  source?: string;
  reason?: string;
  prompt?: string;
  stop_hook_active?: boolean;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
};

export type HookOutput = {
  /** Shown to the person, and not to the model. */
  systemMessage?: string;
  decision?: "block";
  reason?: string;
  hookSpecificOutput?: {
    hookEventName: string;
    additionalContext?: string;
    permissionDecision?: "allow";
    updatedInput?: Record<string, unknown>;
  };
};

export type Hook = (input: HookInput, broker: Broker) => Promise<HookOutput>;

export const callerOf = ({ session_id, agent_id }: HookInput) => ({ session: session_id, sub: agent_id });

/** Output that puts the given lines into the model's context. */
export function tellModel(input: HookInput, ...lines: (string | undefined)[]): HookOutput {
  const additionalContext = lines.filter(Boolean).join("\n");
  return additionalContext ? { hookSpecificOutput: { hookEventName: input.hook_event_name, additionalContext } } : {};
}

/** The window's process, which stays the same when `/clear` changes its session. */
export const windowPid = Number(process.env.CLAUDE_PID) || process.ppid;

export const windowFolder = (input: HookInput) => process.env.CLAUDE_PROJECT_DIR || input.cwd;

export function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** By default a hook has ended within a second, whatever happens. Claude Code would end it after five. */
const hookTimeout = Math.min(Math.max(Number(process.env.BROKER_HOOK_TIMEOUT) || 800, 100), 4500);

/** What git may take of that. */
export const gitTimeout = Math.ceil(hookTimeout / 2);

export const timeLeft = () => Math.max(hookTimeout - process.uptime() * 1000, 100);
