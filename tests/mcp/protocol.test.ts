import { createMcpHandler } from "@modelcontextprotocol/server";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createServer } from "../../src/routes/mcp/server.ts";
import { ADMIN_TOKEN, useBroker } from "../support/harness.ts";
import { connectMcp, eras, messagesOf, postMcp } from "../support/mcp-clients.ts";

const broker = useBroker();
const post = (body, headers?) => postMcp(broker.url, ADMIN_TOKEN, body, headers);
const request = (method, params?, id: unknown = 1) => ({ jsonrpc: "2.0", id, method, params });
const initialize = (protocolVersion) =>
  request("initialize", { protocolVersion, capabilities: {}, clientInfo: { name: "test", version: "1" } });

test.each(["2025-03-26", "2025-06-18", "2025-11-25"])(
  "initialize agrees on %s and issues a session",
  async (version) => {
    const response = await post(initialize(version));
    expect(response.headers.get("mcp-session-id")).toMatch(/^[\w-]{36}$/);
    expect((await response.json()).result).toMatchObject({
      protocolVersion: version,
      capabilities: { tools: { listChanged: false }, resources: { subscribe: true } },
      instructions: expect.stringContaining("register"),
    });
  },
);

test.each(eras)("a %s result is the same object as text and as structured content", async (era) => {
  const { client } = await connectMcp(era, broker.url, ADMIN_TOKEN);
  const { content, structuredContent } = await client.callTool({ name: "list_channels" });
  expect(structuredContent).toEqual({ channels: [] });
  expect(content).toEqual([{ type: "text", text: JSON.stringify(structuredContent) }]);
});

test("an operation that is not a tool cannot be called as one", async () => {
  const { error } = await (await post(request("tools/call", { name: "create_token" }))).json();
  expect(error).toMatchObject({ code: -32602, message: expect.stringContaining("No tool is named create_token") });
});

test("a database error while reading a resource reaches the log, not the client", async () => {
  const team = await broker.workspace();
  await team.admin.agent("alice");
  await broker.sql`alter table messages rename content to hidden`;
  onTestFinished(() => broker.sql`alter table messages rename hidden to content`);
  const read = request("resources/read", { uri: "broker://agents/alice/inbox" });
  const { error } = await (await postMcp(broker.url, team.admin.token, read)).json();
  expect(error).toMatchObject({ code: -32603, data: { error: { code: "internal" } } });
  expect(JSON.stringify(error)).not.toMatch(/column|select/i);
  expect(broker.logs.at(-1)).toContain("resources/read");
});

test("clients that use the same request id at once each get their own answer", async () => {
  const team = await broker.workspace();
  const names = Array.from({ length: 20 }, (_, i) => `agent-${i}`);
  const register = (name) => request("tools/call", { name: "register", arguments: { name } }, 7);
  const answers = await Promise.all(
    names.map(async (name) => (await postMcp(broker.url, team.admin.token, register(name))).json()),
  );
  expect(answers.map(({ id, result }) => [id, result.structuredContent.name])).toEqual(names.map((name) => [7, name]));
});

test("a batch, which 2025-03-26 allows, is answered item by item", async () => {
  const answers = await messagesOf(await post([request("ping"), request("tools/call", { name: "list_channels" }, 2)]));
  expect(answers).toMatchObject([
    { id: 1, result: {} },
    { id: 2, result: { structuredContent: { channels: [] } } },
  ]);
});

test.each([
  ["no valid token", request("ping"), { authorization: "Bearer wrong" }, 401],
  ["another origin", request("ping"), { origin: "https://example.com" }, 403],
  ["broken JSON", "{", {}, 400],
  ["null", "null", {}, 400],
  ["another media type", request("ping"), { "content-type": "text/plain" }, 415],
  ["an unknown revision", request("ping"), { "mcp-protocol-version": "1999-01-01" }, 400],
  ["an endless session id", request("ping"), { "mcp-session-id": "x".repeat(201) }, 400],
  ["an endless batch", Array(101).fill(request("ping")), {}, 413],
  ["a body over the limit", request("ping", { padding: "x".repeat(1024 * 1024) }), {}, 413],
])("a request with %s is refused", async (_what, body, headers, status) => {
  const response = await post(body, headers);
  expect([response.status, await response.json()]).toMatchObject([status, { error: { message: expect.any(String) } }]);
});

test.each(["GET", "DELETE"])("%s needs a token, and does not exist in 2026-07-28", async (method) => {
  const status = async (headers) =>
    (await fetch(`${broker.url}/mcp`, { method, headers: { accept: "text/event-stream", ...headers } })).status;
  expect(await status({})).toBe(401);
  expect(await status({ authorization: `Bearer ${ADMIN_TOKEN}`, "mcp-protocol-version": eras[1] })).toBe(405);
});

test("however headers and body agree or differ, the answer is the one the SDK's own HTTP entry gives", async () => {
  const sdk = createMcpHandler(({ era }) => createServer(broker.servers[0].broker, era));
  const mostly = (usual, ...others) =>
    fc.oneof({ weight: 3, arbitrary: fc.constant(usual) }, fc.constantFrom(undefined, ...others));
  const versions = [...eras, "2030-01-01", "1999-01-01"];
  const malformed = [
    { jsonrpc: "1.0" },
    { extra: 1 },
    { result: {} },
    { params: 5 },
    { params: { _meta: 5 } },
    { id: 1.5 },
  ];
  const requests = fc
    .tuple(fc.constantFrom("tools/list", "prompts/get", "ping", "server/discover", "unknown"), fc.constantFrom(...eras))
    .chain(([method, era]) => {
      const name = method === "prompts/get" ? "missing" : undefined;
      const meta = fc.record({
        "io.modelcontextprotocol/protocolVersion": mostly(era === eras[1] ? era : undefined, ...versions, 7, null),
        "io.modelcontextprotocol/clientCapabilities": mostly({}, "none"),
      });
      return fc.record({
        body: fc
          .tuple(meta, mostly({}, ...malformed))
          .map(([_meta, fault]) => JSON.stringify({ ...request(method, { name, _meta }), ...fault })),
        headers: fc.record({
          "mcp-protocol-version": mostly(era, ...versions),
          "mcp-method": mostly(method, "other"),
          "mcp-name": mostly(name, "other", `=?base64?${btoa("missing")}?=`),
        }),
      });
    });
  const outcome = async (response) => [response.status, await messagesOf(response)];

  await fc.assert(
    fc.asyncProperty(requests, async ({ body, headers: some }) => {
      const headers = {
        ...JSON.parse(JSON.stringify(some)),
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      };
      const expected = await sdk.fetch(new Request(broker.url, { method: "POST", body, headers }));
      expect(await outcome(await post(body, headers))).toEqual(await outcome(expected));
    }),
    { seed: 1, numRuns: 200 },
  );
});
