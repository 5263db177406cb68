// The conventional server that the broker is measured against: what a competent engineer writes first. The official
// SDK's first major on node:http, stateless with JSON responses, a server per request with its schemas built once,
// a pool of 10, and one statement for each step. Do not tune it: it is the yardstick.
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import postgres from "postgres";
import { z } from "zod";

const sql = postgres(process.env.DATABASE_URL ?? "", { max: 10 });

const sendInput = z.object({ to: z.string(), content: z.string().max(32_000) });
const pollInput = z.object({ ack: z.array(z.number().int()).optional() });

const answer = (value: Record<string, unknown>) => ({
  content: [{ type: "text" as const, text: JSON.stringify(value) }],
  structuredContent: value,
});

function serverFor(agentId: number): McpServer {
  const server = new McpServer({ name: "baseline", version: "1.0.0" });

  server.registerTool("send_message", { inputSchema: sendInput }, async ({ to, content }) => {
    const [recipient] = await sql`select id from agents where name = ${to}`;
    if (!recipient) throw new Error(`No agent is named ${to}`);
    const [message] = await sql`
      insert into messages (sender_id, recipient_id, content)
      values (${agentId}, ${recipient.id}, ${content}) returning id`;
    await sql`select pg_notify('mail', ${String(recipient.id)})`;
    return answer({ message_id: message?.id, delivered_to: [to] });
  });

  server.registerTool("poll_messages", { inputSchema: pollInput }, async ({ ack }) => {
    if (ack?.length)
      await sql`update messages set acked_at = now() where recipient_id = ${agentId} and id = any(${ack})`;
    const messages = await sql`
      select m.id, a.name as "from", m.content, m.sent_at from messages m join agents a on a.id = m.sender_id
      where m.recipient_id = ${agentId} and m.acked_at is null order by m.id limit 20`;
    return answer({ messages });
  });

  return server;
}

const http = createServer(async (request, response) => {
  const token = request.headers.authorization?.replace("Bearer ", "") ?? "";
  const hash = createHash("sha256").update(token).digest("hex");
  const [caller] = await sql`select agent_id from tokens where hash = ${hash}`;
  if (!caller) return void response.writeHead(401).end();
  await sql`update agents set last_seen = now() where id = ${caller.agent_id}`;

  const server = serverFor(caller.agent_id);
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  response.on("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
});

http.listen(Number(process.env.PORT), "127.0.0.1");
