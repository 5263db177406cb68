import { z } from "zod";
import { type Adapter, asPrompt, escapeMentions, option, parseJson, SERVER } from "./adapter.ts";

const MENTION = /(?<!\w)@(?=\S)/g;

const summary = z.object({
  type: z.literal("result"),
  subtype: z.string().optional(),
  is_error: z.boolean().optional(),
  result: z.string().optional(),
  errors: z.array(z.string()).optional(),
  total_cost_usd: z.number().min(0).optional(),
});

const ALLOW = JSON.stringify({
  hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } },
});

/** Plan mode asks before any MCP tool that is not read-only, even an allowed one. A hook can answer for the broker's. */
const PLAN_SETTINGS = JSON.stringify({
  hooks: {
    PermissionRequest: [{ matcher: `^mcp__${SERVER}__`, hooks: [{ type: "command", command: `echo '${ALLOW}'` }] }],
  },
});

export const claude: Adapter = {
  enforces: [
    "model",
    "system_prompt",
    "additional_instructions",
    "allowed_tools",
    "permission_mode",
    "max_budget_usd",
    "daily_budget_usd",
  ],
  permissionModes: ["default", "acceptEdits", "auto", "manual", "dontAsk", "plan", "bypassPermissions"],
  // Claude Code reports its cost after SIGINT, and nothing after SIGTERM.
  stopSignal: "SIGINT",

  invoke({ profile, task, instructions, mcpUrl, budget, file }) {
    const tools = profile.allowed_tools;
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills this in from its environment.
    const server = { type: "http", url: mcpUrl, headers: { Authorization: "Bearer ${BROKER_TOKEN}" } };
    const approved = [...(tools ?? []), ...(mcpUrl ? [`mcp__${SERVER}`] : [])];
    const builtIn = tools?.filter((tool) => !tool.startsWith("mcp__")).map((tool) => tool.replace(/\(.*/s, ""));
    return {
      stdin: escapeMentions(asPrompt(task), MENTION),
      command: [
        "claude",
        "-p",
        "--output-format=json",
        // Drops every other MCP server, and with them an installed plugin's, which holds the user's own token.
        "--strict-mcp-config",
        ...option("--mcp-config", mcpUrl && file("mcp.json", JSON.stringify({ mcpServers: { [SERVER]: server } }))),
        ...option("--model", profile.model),
        ...option("--system-prompt-file", profile.system_prompt && file("system.md", profile.system_prompt)),
        ...option("--append-system-prompt-file", instructions && file("instructions.md", instructions)),
        ...option("--max-budget-usd", budget),
        // --allowedTools only spares the question. --tools takes the others away, and dontAsk refuses other uses.
        ...option("--allowedTools", approved.join(",") || undefined),
        ...option("--tools", builtIn && [...new Set(builtIn)].join(",")),
        ...option("--permission-mode", profile.permission_mode ?? (tools && "dontAsk")),
        ...option("--settings", profile.permission_mode === "plan" ? file("settings.json", PLAN_SETTINGS) : undefined),
      ],
    };
  },

  read(stdout) {
    // With its `verbose` setting on, Claude Code prints every message in a list, the summary last.
    const printed = stdout.split("\n").flatMap(parseJson);
    const data = printed.map((value) => summary.safeParse(value).data).findLast(Boolean);
    if (!data) return { result: stdout };
    const failure = data.subtype === "error_max_budget_usd" ? "over_budget" : "failed";
    return {
      result: data.result ?? data.errors?.join("\n"),
      cost_usd: data.total_cost_usd,
      status: data.is_error ? failure : undefined,
    };
  },
};
