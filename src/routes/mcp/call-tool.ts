import {
  type CallToolRequest,
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  INVALID_PARAMS,
  ProtocolError,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { limits } from "../../core/limits.ts";
import { dispatch } from "../../dispatch/dispatch.ts";
import type { Broker } from "../../features/broker.ts";
import { operationNamed } from "../../features/index.ts";
import { exchangeOf } from "./exchange.ts";
import { bindingOf } from "./sessions.ts";

/** Claude Code names itself in every 2026 request. After falling back to 2025, only its `User-Agent` does. */
function isClaudeCode(context: ServerContext): boolean {
  const envelope = context.mcpReq.envelope as { [CLIENT_INFO_META_KEY]?: { name: string } } | undefined;
  const name = envelope?.[CLIENT_INFO_META_KEY]?.name;
  return name === "claude-code" || !!exchangeOf(context).headers["user-agent"]?.startsWith("claude-code/");
}

export const failedResult = (error: unknown): CallToolResult => ({
  content: [{ type: "text", text: JSON.stringify(error) }],
  isError: true,
});

export async function callTool(
  broker: Broker,
  { params }: CallToolRequest,
  context: ServerContext,
): Promise<CallToolResult> {
  const operation = operationNamed.get(params.name);
  if (!operation?.tool) {
    throw new ProtocolError(INVALID_PARAMS, `No tool is named ${params.name.slice(0, 64)}. See tools/list.`);
  }
  const { caller, headers, startWait } = exchangeOf(context);
  try {
    const { value, json } = await dispatch(broker, {
      operation,
      principal: caller.principal,
      args: params.arguments ?? {},
      surface: "mcp",
      agentHeader: headers["broker-agent"]?.toString(),
      session: bindingOf(caller.session, params._meta?.threadId),
      maxWait: isClaudeCode(context) ? limits.claudeCodeWaitSeconds : undefined,
      signal: () => startWait(context.mcpReq.id),
    });
    return { content: [{ type: "text", text: json }], structuredContent: value };
  } catch (error) {
    // The dispatcher throws only errors that are written for the caller.
    return failedResult(error);
  }
}
