import { StartupError } from "../core/errors.ts";

export const defaultUrl = "http://127.0.0.1:8787";

/** Reads an address as people paste it, which is often the MCP endpoint's. */
export function baseUrl(typed: string) {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new StartupError(`The broker's address must be an http:// or https:// URL, such as ${defaultUrl}.`);
  }
  return url.origin + url.pathname.replace(/(\/mcp)?\/*$/, "");
}
