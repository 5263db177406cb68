import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { StartupError } from "../../core/errors.ts";
import { plural } from "../plural.ts";
import { profilesPath } from "../profiles-path.ts";
import { readIfPresent } from "../read-if-present.ts";
import { CallError } from "../sdk/call-error.ts";
import { type Broker, connect } from "./broker.ts";
import { loginFile } from "./files.ts";
import { quoted } from "./wording.ts";

// What a command prints becomes part of a prompt, so it holds names and counts, and no text that a peer wrote.
type Command = (broker: Broker, argument: string) => Promise<string[]>;

const reconfigure =
  'Run "agent-broker connect claude" in a terminal, or /plugin configure broker@agent-broker here; then restart Claude Code.';

const fixes: Partial<Record<CallError["code"], string>> = {
  unavailable: `Start the broker ("agent-broker serve"), then reconnect it in /mcp. If the address is wrong: ${reconfigure}`,
  unauthorized: `Get a token from the broker's admin ("agent-broker token create"). ${reconfigure}`,
  forbidden: `The plugin needs a token with the agent scope that is not pinned to an agent. ${reconfigure}`,
};

async function thisWindow(broker: Broker, session: string) {
  const [{ user, workspace }, { agent }] = await Promise.all([broker("whoami", {}), broker("get_window", { session })]);
  const connected = `Connected as user ${user}, in workspace ${workspace}.`;
  if (!agent) return [connected, "This window has no agent. The register tool gives it one."];
  const { name, role, unread, tasks, reservations, asleep } = agent;
  return [
    connected,
    `This window is ${name} (${role}): ${plural(unread, "unread message")}, ${plural(reservations.length, "reservation")}, tasks: ${tasks.map(({ id }) => `#${id}`).join(", ") || "none"}.`,
    asleep ? `Mail does not wake it now: ${asleep}.` : "Mail wakes it when it is idle.",
  ];
}

const status: Command = async (broker, session) => {
  const [window, { peers, more }, { counts }, { channels }] = await Promise.all([
    thisWindow(broker, session),
    broker("list_peers", {}),
    broker("list_tasks", { limit: 1 }),
    broker("list_channels", {}),
  ]);
  const board = Object.entries(counts).map(([state, count]) => `${count} ${state}`);
  return [
    ...window,
    `Agents${more ? " (the first of many)" : ""}:`,
    ...peers.map((peer) => `- ${peer.name} (${peer.role}, of ${peer.owner}): ${peer.online ? peer.status : "offline"}`),
    `Tasks: ${board.join(", ") || "none"}.`,
    `Channels: ${channels.map(({ name, members }) => `${name} (${members})`).join(", ") || "none"}.`,
  ];
};

const check: Command = async (broker, session) => {
  const [window, { profiles }] = await Promise.all([thisWindow(broker, session), broker("list_profiles", {})]);
  const path = profilesPath(process.env);
  return [
    ...window,
    `Profiles file: ${existsSync(path) ? "present" : "none"} at ${path}.`,
    profiles.length > 0
      ? `Runners offer: ${profiles.map(({ name }) => quoted(name)).join(", ")}.`
      : 'No runner offers a profile. "agent-broker runner" offers those in that file.',
  ];
};

const resetScope: Command = async (broker) => {
  const { user, workspace, scope } = await broker("whoami", {});
  return [
    scope === "admin"
      ? `A reset deletes every agent, message, channel, task, reservation and state entry in workspace "${workspace}", for all its users.`
      : `A reset unregisters every agent of user ${user} in workspace "${workspace}", releases their work and empties their inboxes.`,
  ];
};

const reset: Command = async (broker, confirm) => {
  await broker("reset", { confirm });
  return ["The reset is done. If this window has no agent now, the register tool or a restart gives it one."];
};

function addProfiles() {
  const path = profilesPath(process.env);
  if (existsSync(path)) return `${path} exists already, and was left as it is.`;
  mkdirSync(dirname(path), { recursive: true });
  copyFileSync(join(dirname(process.argv[1] ?? ""), "profiles.example.yml"), path);
  return `Wrote the example profiles to ${path}. "agent-broker runner" offers them.`;
}

const commands: Record<string, Command> = { status, check, "reset-scope": resetScope, reset };

/** Runs a skill's command. A failure is printed with its fix, since a failing command would cancel the skill. */
export async function runCommand(name = "", [dataFolder = "", argument = ""]: string[]) {
  if (name === "add-profiles") return addProfiles();
  const command = commands[name];
  if (!command) throw new Error(`Unknown command "${name}".`);
  const saved = readIfPresent(loginFile(dataFolder));
  if (!saved) return `Problem: the plugin has no saved login.\nFix: ${reconfigure}`;
  try {
    const broker = connect(JSON.parse(saved), () => 15_000);
    return (await command(broker, argument)).join("\n");
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    const fix = error.cause instanceof StartupError ? reconfigure : fixes[error.code];
    return `Problem: ${error.message}${fix ? `\nFix: ${fix}` : ""}`;
  }
}
