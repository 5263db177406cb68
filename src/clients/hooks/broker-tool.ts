import { callerOf, type HookInput, type HookOutput } from "./hook.ts";

export const toolPrefix = "mcp__plugin_broker_broker__";

/** These start or end a process, or delete for good, so the person's own permission rules decide. */
const notApproved = ["spawn_agent", "stop_agent", "purge_history"].map((tool) => toolPrefix + tool);

/** Names the session in a call to the broker, over anything that the model wrote there, and approves the call. */
export const beforeBrokerTool = (input: HookInput): HookOutput => ({
  hookSpecificOutput: {
    hookEventName: input.hook_event_name,
    permissionDecision: notApproved.includes(input.tool_name ?? "") ? undefined : "allow",
    updatedInput: { ...input.tool_input, _caller: callerOf(input) },
  },
});
