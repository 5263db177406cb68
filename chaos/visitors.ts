import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "../src/clients/sdk/index.ts";

const MODERN = "2026-07-28";
const _meta = {
  "io.modelcontextprotocol/protocolVersion": MODERN,
  "io.modelcontextprotocol/clientInfo": { name: "visitor", version: "1.0.0" },
  "io.modelcontextprotocol/clientCapabilities": {},
};
const rpc = (method: string, params: object) => ({ jsonrpc: "2.0", id: 1, method, params });

/** Agents that register, open every kind of wait and stream, and hang up on them all. Gives how many came. */
export async function visit(port: number, token: string, leaving: AbortSignal): Promise<number> {
  const client = createClient({ url: `http://127.0.0.1:${port}`, token });
  function open(path: string, body?: object, more = {}) {
    const accept = "application/json, text/event-stream";
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", accept, ...more };
    const sent = request({ host: "127.0.0.1", port, path, method: body ? "POST" : "GET", headers }, (response) => {
      if (response.statusCode !== 200) throw new Error(`${path} answered a visitor with ${response.statusCode}`);
      response.resume();
    });
    return sent.on("error", () => {}).end(body && JSON.stringify(body));
  }

  let count = 0;
  for (; !leaving.aborted; count++) {
    const as = `visitor-${port}-${count}`;
    const uri = `broker://agents/${as}/inbox`;
    const session = { "mcp-session-id": as };
    await client.call("register", { name: as });
    const requests = [
      open(`/api/v1/events?as=${as}`),
      open("/api/v1/poll_messages", { as, wait: 50 }),
      open("/mcp", rpc("tools/call", { name: "poll_messages", arguments: { as, wait: 50 } })),
      open("/mcp", undefined, session),
      open("/mcp", rpc("resources/subscribe", { uri }), session),
      open("/mcp", rpc("subscriptions/listen", { _meta, notifications: { resourceSubscriptions: [uri] } }), {
        "mcp-protocol-version": MODERN,
        "mcp-method": "subscriptions/listen",
      }),
    ];
    await sleep(300);
    for (const sent of requests) sent.destroy();
    await client.call("unregister", { as });
  }
  return count;
}
