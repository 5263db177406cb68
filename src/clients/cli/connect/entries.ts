import { isLoopback } from "../../../core/loopback.ts";
import { baseUrl } from "../../base-url.ts";

export type Settings = Record<string, unknown>;

export const isSettings = (value: unknown): value is Settings =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const settingsIn = (value: unknown): Settings => (isSettings(value) ? value : {});

function place(address: string) {
  const url = new URL(baseUrl(address));
  if (isLoopback(url.href)) url.hostname = "localhost";
  return url.href;
}

export const isSameBroker = (typed: unknown, url: string) =>
  typeof typed === "string" && /^https?:/i.test(typed) && URL.canParse(typed) && place(typed) === place(url);

/** The names of a client's MCP servers that lead to this broker. */
export const namesFor = (url: string, servers: unknown) =>
  Object.entries(settingsIn(servers)).flatMap(([name, entry]) =>
    isSameBroker(settingsIn(entry).httpUrl ?? settingsIn(entry).url, url) ? name : [],
  );
