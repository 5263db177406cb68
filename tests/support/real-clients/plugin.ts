import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Machine } from "./machine.ts";
import { call } from "./model.ts";

export const repository = fileURLToPath(new URL("../../..", import.meta.url));

export const pluginTool = (name: string) => `mcp__plugin_broker_broker__${name}`;

/** A script's call to one of the broker's tools, as the plugin names them. */
export const use = (tool: string, input = {}) => call(pluginTool(tool), input);

/** Whether a turn was started by the doorbell or the Stop hook, and for which agent. */
export const wokenAs = (prompt: string) => /new messages? for ([\w-]+) from/.exec(prompt)?.[1];

/** Installs the plugin from this checkout, with the line that the docs give. */
export async function installPlugin(machine: Machine, url: string, token: string) {
  const line = /^claude plugin install .*/m.exec(readFileSync(join(repository, "docs/plugin.md"), "utf8"));
  if (!line) throw new Error("docs/plugin.md has no install line.");
  await machine.run("sh", ["-c", line[0]], { cwd: repository, env: { BROKER_URL: url, BROKER_TOKEN: token } });
}
