import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Options } from "execa";
import { StartupError } from "../../../core/errors.ts";
import { packageRoot } from "../../../core/package-root.ts";
import { parseJsonc } from "../../jsonc.ts";
import type { Login } from "../../login.ts";
import type { Finding } from "../doctor.ts";
import { isSameBroker, namesFor, settingsIn } from "./entries.ts";

// Claude Code's files are only read here. It changes them itself, under its own lock.

const MARKETPLACE = "agent-broker";
const PLUGIN = `broker@${MARKETPLACE}`;
const FIX = 'Run "agent-broker connect claude".';

const attempt = async (args: string[], options: Pick<Options, "cwd" | "input"> = {}) =>
  (await import("execa")).execa("claude", args, { input: "", timeout: 60_000, reject: false, ...options });

async function claude(args: string[], options?: Pick<Options, "cwd" | "input">) {
  const { failed, stdout, stderr, shortMessage } = await attempt(args, options);
  if (failed) throw new StartupError(`"claude ${args.join(" ")}" failed: ${stderr || stdout || shortMessage}`);
  return stdout;
}

const isInstalled = async () => !(await attempt(["--version"])).failed;

async function installedPlugin() {
  const plugins: { id: string; enabled: boolean }[] = JSON.parse(await claude(["plugin", "list", "--json"]));
  return plugins.find(({ id }) => id === PLUGIN);
}

/** Entries made with `claude mcp add`, for the user or for one folder. Beside the plugin, they double every tool. */
function manualEntries(url: string) {
  const path = join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json");
  const settings = settingsIn(existsSync(path) ? parseJsonc(new TextDecoder().decode(readFileSync(path))) : {});
  const projects = Object.entries(settingsIn(settings.projects)).filter(([folder]) => existsSync(folder));
  return [
    ...namesFor(url, settings.mcpServers).map((name) => ({ name, scope: "user", cwd: undefined })),
    ...projects.flatMap(([cwd, project]) =>
      namesFor(url, settingsIn(project).mcpServers).map((name) => ({ name, scope: "local", cwd })),
    ),
  ];
}

async function installPlugin() {
  const install = ["plugin", "install", "broker", "--marketplace", packageRoot];
  const first = await attempt(install);
  if (!first.failed) return;
  // Another copy of this package, such as one under an older Node, has the marketplace's name.
  if (/different source/.test(first.stderr + first.stdout))
    await claude(["plugin", "marketplace", "remove", MARKETPLACE]);
  await claude(install);
}

export async function connectClaude(url: string, getToken: () => Promise<string>) {
  if (!(await isInstalled())) throw new StartupError('The "claude" command was not found. Install Claude Code first.');
  const token = await getToken();
  await installPlugin();
  await claude(["plugin", "configure", PLUGIN, "--values-stdin"], { input: JSON.stringify({ url, token }) });
  if (!(await installedPlugin())?.enabled) await claude(["plugin", "enable", PLUGIN]);

  // Only now, so that a failure above leaves Claude Code connected as it was.
  const manual = manualEntries(url);
  for (const { name, scope, cwd } of manual) await claude(["mcp", "remove", "--scope", scope, "--", name], { cwd });
  const said = [
    ...manual.map(
      ({ name, cwd }) => `Removed the MCP server "${name}"${cwd ? ` of ${cwd}` : ""}, which the plugin replaces.`,
    ),
    `Claude Code is connected to ${url}, through the plugin. Restart it, and each window joins as an agent.`,
  ];
  return { plugin: PLUGIN, removed: manual.map(({ name }) => name), said };
}

export async function checkPlugin({ url }: Login): Promise<Finding> {
  if (!(await isInstalled()))
    return { state: "note", detail: 'No "claude" command. Only Claude Code uses the plugin.' };
  const plugin = await installedPlugin();
  if (!plugin) return { state: "note", detail: `Not installed, so mail wakes no idle Claude Code window. ${FIX}` };

  const failed = (problem: string): Finding => ({ state: "failed", detail: `${problem} ${FIX}` });
  if (!plugin.enabled) return failed("It is disabled.");
  const [settings, server] = await Promise.all([
    attempt(["plugin", "configure", PLUGIN, "--json"]),
    attempt(["mcp", "get", "plugin:broker:broker"]),
  ]);
  if (settings.failed) return failed("Claude Code cannot load it: its folder may have moved.");
  const its = JSON.parse(settings.stdout).inputs?.url;
  if (!isSameBroker(its, url)) return failed(`It is set up for ${its || "no broker"}.`);
  if (!/Status: \W*Connected/.test(server.stdout)) return failed("It does not connect: its token may be revoked.");
  if (manualEntries(url).length > 0) return failed("A manual MCP entry for this broker doubles its tools.");
  return { state: "ok", detail: "installed, and connects" };
}
