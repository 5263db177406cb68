import { CallError, isPassing } from "../sdk/call-error.ts";
import { configuredLogin, connect } from "./broker.ts";
import { beforeBrokerTool, toolPrefix } from "./broker-tool.ts";
import { knownFailure } from "./files.ts";
import { type Hook, type HookInput, type HookOutput, timeLeft } from "./hook.ts";
import { beforeEdit } from "./reservations.ts";
import { sessionEnd, sessionStart, subagentStop } from "./session.ts";
import { promptSubmitted, statusChanged, stopping, toolUsed } from "./turn.ts";
import { prefix } from "./wording.ts";

const hooks: Record<string, Hook> = {
  SessionStart: sessionStart,
  SessionEnd: sessionEnd,
  SubagentStop: subagentStop,
  UserPromptSubmit: promptSubmitted,
  PreToolUse: beforeEdit,
  PostToolUse: toolUsed,
  PostToolUseFailure: toolUsed,
  PermissionRequest: statusChanged("blocked"),
  Stop: stopping,
  StopFailure: statusChanged("interrupted"),
};

export async function runHook(input: HookInput): Promise<HookOutput> {
  if (input.hook_event_name === "PreToolUse" && input.tool_name?.startsWith(toolPrefix)) return beforeBrokerTool(input);

  const call = connect(configuredLogin(), timeLeft);
  const broker: typeof call = async (name, args) => {
    const result = await call(name, args);
    // Any answer ends an outage, and the next one is news again. A refusal stands until the window has its agent.
    if (name === "open_window" || knownFailure.read() === "outage") knownFailure.clear();
    return result;
  };
  try {
    return (await hooks[input.hook_event_name]?.(input, broker)) ?? {};
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    return tellOnce(error);
  }
}

function tellOnce(error: CallError): HookOutput {
  const failure = isPassing(error) ? "outage" : "refusal";
  if (knownFailure.read() === failure) return {};
  knownFailure.write(failure);
  const cause = error.code === "unauthorized" ? "The broker does not accept the plugin's token." : error.message;
  return { systemMessage: `${prefix} ${cause} Work goes on without it; /broker:setup says how to fix this.` };
}
