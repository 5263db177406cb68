import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { expandHome } from "../core/paths.ts";

export function profilesPath(env: NodeJS.ProcessEnv): string {
  const given = env.BROKER_PROFILES_PATH?.trim();
  return given ? resolve(expandHome(given)) : join(homedir(), ".claude", "mcp-broker", "profiles.yml");
}
