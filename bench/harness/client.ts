import { openConnection, type Reply } from "./connection.ts";

/** How a client reaches a server: MCP in either protocol era, or REST. */
export type Surface = "mcp-2025" | "mcp-2026" | "rest";

export interface Client {
  /** Resolves with the operation's result, and throws on any failure, so that a refusal is never counted as work. */
  call<Result = Record<string, unknown>>(operation: string, args?: object): Promise<Result>;
  close(): void;
}

const clientInfo = { name: "bench", version: "1.0.0" };
const envelope = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientInfo": clientInfo,
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** A client on a connection of its own, which sends what the official clients send. */
export async function openClient(url: string, token: string, surface: Surface, agent?: string): Promise<Client> {
  const { post, close } = openConnection(url);
  let headers = `authorization: Bearer ${token}\r\ncontent-type: application/json\r\n`;
  if (agent) headers += `broker-agent: ${agent}\r\n`;

  if (surface === "rest") {
    const call: Client["call"] = async (operation, args = {}) =>
      parse(await post(`/api/v1/${operation}`, headers, JSON.stringify(args)));
    return { call, close };
  }

  let id = 0;
  const request = (method: string, params: object, more = "") =>
    post("/mcp", headers + more, JSON.stringify({ jsonrpc: "2.0", id: id++, method, params }));
  headers += "accept: application/json, text/event-stream\r\n";

  if (surface === "mcp-2025") {
    const { head } = await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    headers += `mcp-protocol-version: 2025-11-25\r\n${/mcp-session-id: .*\r\n/i.exec(`${head}\r\n`)?.[0] ?? ""}`;
  } else {
    headers += "mcp-protocol-version: 2026-07-28\r\nmcp-method: tools/call\r\n";
  }

  const call: Client["call"] = async (name, args = {}) => {
    const reply = await (surface === "mcp-2025"
      ? request("tools/call", { name, arguments: args })
      : request("tools/call", { name, arguments: args, _meta: envelope }, `mcp-name: ${name}\r\n`));
    const { result } = parse(reply);
    if (!result || result.isError) throw new Error(`${name} failed: ${reply.body}`);
    return result.structuredContent;
  };
  return { call, close };
}

function parse({ status, body }: Reply) {
  if (status !== 200) throw new Error(`HTTP ${status}: ${body}`);
  return JSON.parse(body.startsWith("{") ? body : (/^data: (.*)$/m.exec(body)?.[1] ?? body));
}
