import { existsSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { StartupError } from "../../../core/errors.ts";
import { writePrivateFile } from "../../../core/private-file.ts";
import { utf8 } from "../input.ts";
import { isSettings, namesFor, type Settings, settingsIn } from "./entries.ts";
import { json, toml } from "./formats.ts";

// These clients' own `mcp add` would take the token on a command line, where other users of the machine can read it.

const { env } = process;

/** `headers` names an entry's table of headers, and `replaces` the keys that would compete with ours. */
const clients = {
  codex: {
    title: "Codex",
    path: () => join(env.CODEX_HOME || join(homedir(), ".codex"), "config.toml"),
    format: toml,
    section: "mcp_servers",
    headers: "http_headers",
    fixed: {},
    replaces: ["bearer_token_env_var"],
  },
  gemini: {
    title: "Gemini CLI",
    path: () => join(env.GEMINI_CLI_HOME || homedir(), ".gemini", "settings.json"),
    format: json,
    section: "mcpServers",
    headers: "headers",
    fixed: { type: "http" },
    replaces: ["httpUrl"],
  },
  cursor: {
    title: "Cursor",
    path: () => join(homedir(), ".cursor", "mcp.json"),
    format: json,
    section: "mcpServers",
    headers: "headers",
    fixed: {},
    replaces: [] as string[],
  },
};

export type FileClient = keyof typeof clients;

const without = (settings: unknown, drop: (key: string) => boolean) =>
  Object.fromEntries(Object.entries(settingsIn(settings)).filter(([key]) => !drop(key)));

/** A client's settings with an entry for the broker. Throws rather than change anything else. */
export function withBroker(client: FileClient, saved: string, url: string, token: string) {
  const { format, section, headers, fixed, replaces } = clients[client];
  const text = saved.replace(/^\ufeff/, "");
  const settings = format.parse(text);
  const servers = isSettings(settings) && (settings[section] ?? {});
  if (!isSettings(settings) || !isSettings(servers)) throw new Error(`it has no place for ${section}`);

  // An entry that is named broker but leads elsewhere is not ours to replace.
  let name = namesFor(url, servers)[0] ?? "broker";
  for (let n = 2; name in servers && !namesFor(url, servers).includes(name); n++) name = `broker-${n}`;
  const old = settingsIn(servers[name]);
  const entry: Settings = {
    ...without(old, (key) => replaces.includes(key)),
    url: `${url}/mcp`,
    ...fixed,
    [headers]: { ...without(old[headers], (key) => /^authorization$/i.test(key)), Authorization: `Bearer ${token}` },
  };

  // Cloning gives every table the same prototype, whichever parser made it.
  const wanted = structuredClone({ ...settings, [section]: { ...servers, [name]: entry } });
  const isWanted = (candidate: string) => isDeepStrictEqual(structuredClone(format.parse(candidate)), wanted);
  if (isWanted(text)) return { name, text: saved };
  try {
    const changed = format.set(text, section, name, entry);
    if (isWanted(changed)) return { name, text: saved.slice(0, saved.length - text.length) + changed };
  } catch {
    // Reported below, like an edit that parses but means something else.
  }
  throw new Error(`its ${section} is repeated, or written inline, in a way that cannot be edited safely`);
}

export async function connectByFile(client: FileClient, url: string, getToken: () => Promise<string>) {
  const { title, path } = clients[client];
  // Following a link keeps it a link.
  const file = existsSync(path()) ? realpathSync(path()) : path();
  function edited(token: string) {
    const saved = existsSync(file) ? utf8(readFileSync(file), file, { keepMark: true }) : "";
    try {
      return withBroker(client, saved, url, token);
    } catch (error) {
      throw new StartupError(
        `${file} was left alone, because ${(error as Error).message}. Correct that and try again.`,
      );
    }
  }

  // A trial first, so that no token is made for a file that cannot take it.
  edited("trial");
  const { name, text } = edited(await getToken());
  writePrivateFile(file, text);
  const said = [
    `${title} is connected to ${url}, as the MCP server "${name}". Restart it, and tell it to register.`,
    `Its token is in ${file}. Keep that file out of version control.`,
  ];
  return { name, file, said };
}
