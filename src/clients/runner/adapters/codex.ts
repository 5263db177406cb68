import { execa } from "execa";
import { z } from "zod";
import { type Adapter, asPrompt, type Launch, option, SERVER } from "./adapter.ts";

// Codex merges settings key by key, so a name that the user's own entry may have would inherit that entry's token.
const OWN_SERVER = `${SERVER}_run`;

/** JSON's strings are TOML's too. */
const toml = JSON.stringify;
const setting = (key: string, value?: string) => option("--config", value && `${key}=${toml(value)}`);

/** Codex has no switch for "only this server", so each of the user's is turned off by name. */
async function servers({ cwd, env, mcpUrl }: Launch): Promise<string> {
  const list = await execa("codex", ["mcp", "list", "--json"], {
    cwd,
    env,
    extendEnv: false,
    stdin: "ignore",
    timeout: 20_000,
  });
  const others = z.array(z.object({ name: z.string() })).parse(JSON.parse(list.stdout));
  const entries = others.map(({ name }) => `${toml(name)}={enabled=false}`);
  if (mcpUrl) {
    const access = 'bearer_token_env_var="BROKER_TOKEN",default_tools_approval_mode="approve",required=true';
    entries.push(`${OWN_SERVER}={url=${toml(mcpUrl)},${access}}`);
  }
  return `mcp_servers={${entries.join(",")}}`;
}

export const codex: Adapter = {
  enforces: ["model", "system_prompt", "additional_instructions", "permission_mode"],
  permissionModes: ["read-only", "workspace-write", "danger-full-access"],

  async invoke(launch) {
    const { profile, file } = launch;
    return {
      stdin: asPrompt(launch.task),
      command: [
        "codex",
        "exec",
        "--skip-git-repo-check",
        "--color=never",
        ...option("--config", await servers(launch)),
        ...option("--model", profile.model),
        ...option("--sandbox", profile.permission_mode),
        ...setting("model_instructions_file", profile.system_prompt && file("system.md", profile.system_prompt)),
        ...setting("developer_instructions", launch.instructions),
        "-",
      ],
    };
  },

  // Progress goes to stderr, and the last message alone to stdout.
  read: (stdout) => ({ result: stdout }),
};
