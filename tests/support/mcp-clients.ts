import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";

export const eras = ["2025-11-25", "2026-07-28"] as const;

/**
 * The official client of one era, closed when the test ends: the SDK's first major for 2025, its second for 2026.
 * `call` resolves with a tool's result, and rejects with an error that has the failure's `code` and details.
 */
export async function connectMcp(era, url, token, { name = "test", headers = {}, fetch = undefined } = {}) {
  const info = { name, version: "1.0.0" };
  const options = { fetch, requestInit: { headers: { authorization: `Bearer ${token}`, ...headers } } };
  const endpoint = new URL("/mcp", url);
  const legacy = era < "2026";
  const client = legacy ? new LegacyClient(info) : new Client(info, { versionNegotiation: { mode: { pin: era } } });
  const transport = new (legacy ? LegacyTransport : StreamableHTTPClientTransport)(endpoint, options);

  /** The URIs of the resources that the server said had changed, in order. */
  const updates = [];
  client.fallbackNotificationHandler = async ({ method, params }) => {
    if (method === "notifications/resources/updated") updates.push(params.uri);
  };
  await client.connect(transport);
  onTestFinished(() => client.close());

  let handle;
  async function call(tool, args = {}, { _meta = undefined, ...requestOptions } = {}) {
    const params = { name: tool, arguments: { ...(handle && { as: handle }), ...args }, _meta };
    const result = await (legacy
      ? client.callTool(params, undefined, requestOptions)
      : client.callTool(params, requestOptions));
    const value = JSON.parse(result.content[0].text);
    if (result.isError) throw Object.assign(new Error(), value.error);
    return result.structuredContent;
  }

  /** Registers, and from then on passes the handle if the server gave one, as a model is told to. */
  async function register(args) {
    handle = undefined;
    const result = await call("register", args);
    handle = result.as;
    return result;
  }

  /** Subscribes in the era's own way, and resolves with a function that unsubscribes. */
  async function subscribe(uri) {
    if (legacy) {
      await client.subscribeResource({ uri });
      return () => client.unsubscribeResource({ uri });
    }
    const subscription = await client.listen({ resourceSubscriptions: [uri] });
    return () => subscription.close();
  }

  return { client, transport, updates, call, register, subscribe };
}

/** One raw POST to /mcp, for what the official clients never send. */
export function postMcp(url, token, body, headers = {}, signal = undefined) {
  return fetch(new URL("/mcp", url), {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...headers,
    },
    body: typeof body === "string" ? body : JSON.stringify(body),
    signal,
  });
}

/** The JSON-RPC messages of a finished response, whether it came as JSON or as an event stream. */
export async function messagesOf(response) {
  const text = await response.text();
  if (!response.headers.get("content-type").startsWith("text/event-stream")) return [JSON.parse(text)].flat();
  return [...text.matchAll(/^data: (.+)$/gm)].map(([, data]) => JSON.parse(data));
}
