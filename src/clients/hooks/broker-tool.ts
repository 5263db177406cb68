import { checkoutOf, repoOf } from "../checkout.ts";
import { callerOf, gitTimeout, type HookInput, type HookOutput } from "./hook.ts";

export const toolPrefix = "mcp__plugin_broker_broker__";

/** These start or end a process, or delete for good, so the person's own permission rules decide. */
const notApproved = ["spawn_agent", "stop_agent", "purge_history"];

/** Names the session in a call to the broker, over anything that the model wrote there, and approves the call. */
export async function beforeBrokerTool(input: HookInput): Promise<HookOutput> {
  const tool = input.tool_name?.slice(toolPrefix.length) ?? "";
  // Without a repo, a subagent or a window under a new name would reserve its files in everyone's repos.
  const repo = tool === "register" ? await repoOf(checkoutOf(input.cwd), gitTimeout) : undefined;
  return {
    hookSpecificOutput: {
      hookEventName: input.hook_event_name,
      permissionDecision: notApproved.includes(tool) ? undefined : "allow",
      updatedInput: { repo, ...input.tool_input, _caller: callerOf(input) },
    },
  };
}
