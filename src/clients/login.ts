import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import envPaths from "env-paths";
import { StartupError } from "../core/errors.ts";
import { writePrivateFile } from "../core/private-file.ts";
import { baseUrl, defaultUrl } from "./base-url.ts";
import { readIfPresent } from "./read-if-present.ts";

/** `url` is the broker's base address, with no trailing slash and no /mcp. */
export type Login = { url: string; token: string };

export const loginPath = () => join(envPaths("agent-broker", { suffix: "" }).config, "login.json");

export function readSavedLogin(): Login | undefined {
  const path = loginPath();
  if (!existsSync(path)) return undefined;
  try {
    const { url, token } = JSON.parse(new TextDecoder().decode(readFileSync(path)));
    return { url: baseUrl(url), token: token.trim() };
  } catch {
    // The parser's own message would quote the file, and so the token.
    throw new StartupError(`Cannot read the saved login in ${path}. Replace it with: agent-broker login URL`);
  }
}

export function saveLogin({ url, token }: Login) {
  writePrivateFile(loginPath(), `${JSON.stringify({ url: baseUrl(url), token }, null, 2)}\n`);
}

/** Keeps a copy of the saved login before another takes its place, as its token may exist nowhere else. Says where. */
export function keepEarlierLogin(next: Login): string | undefined {
  const earlier = readIfPresent(loginPath());
  if (!earlier || earlier.includes(next.token)) return undefined;
  const copy = `${loginPath()}.previous`;
  writePrivateFile(copy, earlier);
  return copy;
}

/** BROKER_URL and BROKER_TOKEN win over the saved login, whose token goes only to the broker it was saved for. */
export function findLogin(env: Record<string, string | undefined> = process.env): Login | undefined {
  const typedUrl = env.BROKER_URL?.trim();
  const url = typedUrl && baseUrl(typedUrl);
  const token = env.BROKER_TOKEN?.trim();
  if (token) return { url: url || (readSavedLogin()?.url ?? defaultUrl), token };
  const saved = readSavedLogin();
  return !url || url === saved?.url ? saved : undefined;
}

export function requireLogin(env: Record<string, string | undefined> = process.env): Login {
  const login = findLogin(env);
  if (login) return login;
  const where = env.BROKER_URL?.trim() ? " to the broker in BROKER_URL" : "";
  throw new StartupError(`Not logged in${where}. Run "agent-broker login URL", or set BROKER_URL and BROKER_TOKEN.`);
}
