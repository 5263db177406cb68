import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { z } from "zod";
import { parseJsonc } from "../../jsonc.ts";
import { messageOf } from "../../message-of.ts";
import { type Adapter, asPrompt, escapeMentions, type Launch, option, parseJson, SERVER } from "./adapter.ts";

// A project's own settings outrank ours, so this is a name that they will not have.
const OWN_SERVER = `${SERVER}-run`;

const MENTION = /@(?=\S)/g;

const POLICY = `
# Unattended, it may enter and leave plan mode by itself, and it leaves into yolo.
[[rule]]
toolName = ["enter_plan_mode", "exit_plan_mode"]
decision = "deny"
priority = 999

# A server's trust does not count in plan mode.
[[rule]]
mcpName = "${OWN_SERVER}"
toolName = "*"
decision = "allow"
priority = 0
modes = ["plan"]
`;

const userSettings = z.looseObject({
  tools: z.looseObject({}).optional(),
  policyPaths: z.array(z.string()).optional(),
});
const summary = z.object({ response: z.string().optional(), error: z.object({ message: z.string() }).optional() });

function readSettings(path: string) {
  try {
    return userSettings.parse(existsSync(path) ? parseJsonc(new TextDecoder().decode(readFileSync(path))) : {});
  } catch (error) {
    throw new Error(`in its settings.json, ${messageOf(error)}`);
  }
}

/**
 * Gemini CLI takes MCP servers from settings files only. So a run gets a home folder of its own, with a changed copy of
 * the user's settings and links to the rest, which keeps their login.
 */
function privateHome({ profile, env, mcpUrl, file }: Launch): string {
  const theirs = join(env.GEMINI_CLI_HOME ?? env.HOME ?? homedir(), ".gemini");
  const settings = readSettings(join(theirs, "settings.json"));
  const server = { httpUrl: mcpUrl, headers: { Authorization: "Bearer $BROKER_TOKEN" }, trust: true };
  const tools = profile.allowed_tools;
  // Naming any path replaces the user's own folder of policies.
  const policies = settings.policyPaths?.length ? settings.policyPaths : [join(theirs, "policies")];
  const changed = {
    ...settings,
    policyPaths: [...policies, file("policy.toml", POLICY)],
    mcpServers: mcpUrl ? { [OWN_SERVER]: server } : {},
    tools: { ...settings.tools, ...(tools && { core: [...tools, `mcp_${OWN_SERVER}_*`], allowed: tools }) },
  };
  const ours = dirname(file(join("home", ".gemini", "settings.json"), JSON.stringify(changed)));
  for (const name of existsSync(theirs) ? readdirSync(theirs) : []) {
    if (name !== "settings.json") symlinkSync(join(theirs, name), join(ours, name));
  }
  return dirname(ours);
}

export const gemini: Adapter = {
  enforces: ["model", "system_prompt", "additional_instructions", "allowed_tools", "permission_mode"],
  permissionModes: ["default", "auto_edit", "yolo", "plan"],

  invoke(launch) {
    const { profile, instructions, task, file } = launch;
    // It has no way to add to its system prompt, only to replace it.
    const prompt = instructions ? `Your instructions:\n\n${instructions}\n\nYour task:\n\n${task}` : asPrompt(task);
    return {
      stdin: escapeMentions(prompt, MENTION),
      env: {
        GEMINI_CLI_HOME: privateHome(launch),
        // Without trust it neither runs unattended nor connects to an MCP server.
        GEMINI_CLI_TRUST_WORKSPACE: "true",
        ...(profile.system_prompt && { GEMINI_SYSTEM_MD: file("system.md", profile.system_prompt) }),
      },
      command: [
        "gemini",
        "--output-format=json",
        `--allowed-mcp-server-names=${OWN_SERVER}`,
        ...option("--model", profile.model),
        ...option("--approval-mode", profile.permission_mode),
      ],
    };
  },

  read(stdout) {
    const { data } = summary.safeParse(parseJson(stdout));
    if (data?.error) return { result: data.error.message, status: "failed" };
    return { result: data?.response ?? stdout };
  },
};
