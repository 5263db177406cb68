import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { limits } from "../../src/core/limits.ts";
import { startEventStream } from "../../src/routes/event-stream.ts";
import { watchReaders } from "../../src/routes/http-server.ts";
import { startBroker } from "../support/harness.ts";
import { connectMcp, eras, postMcp } from "../support/mcp-clients.ts";
import { soon } from "./faulty.ts";

function lower(changes) {
  const before = { ...limits };
  Object.assign(limits, changes);
  onTestFinished(() => void Object.assign(limits, before));
}

test("a token gets its burst and then its rate, over REST and MCP alike, and other tokens get their own", async () => {
  const broker = await startBroker({ env: { BROKER_RATE_LIMIT: "2" } });
  const [ann, ben] = [await broker.user("ann"), await broker.user("ben")];
  const clients = await Promise.all(eras.map((era) => connectMcp(era, broker.url, ann.token)));
  await broker.untilOpen(1);
  // Only the test moves the time from here on.
  let now = Date.now() + 60_000;
  broker.clock.now = () => new Date(now);
  const accepted = async (count) =>
    (await Promise.all(Array.from({ length: count }, () => ann.raw("whoami")))).filter((r) => r.status === 200).length;

  expect(await accepted(30)).toBe(10);
  const { status, headers } = await ann.raw("whoami");
  expect([status, headers.get("retry-after")]).toEqual([429, "1"]);
  for (const client of clients) await expect(client.call("list_peers")).rejects.toMatchObject({ code: "rate_limited" });
  await ben.call("whoami");
  now += 1000;
  expect(await accepted(5)).toBe(2);

  now += 60_000;
  const batch = Array.from({ length: 8 }, (_, id) => ({ jsonrpc: "2.0", id, method: "ping" }));
  await (await postMcp(broker.url, ann.token, batch)).text();
  expect(await accepted(5)).toBe(2);
});

test("waits and streams are bounded for a token and an instance, and closing one makes room", async () => {
  lower({ openPerToken: 2, openPerInstance: 3 });
  const broker = await startBroker();
  const [ann, ben] = [await broker.user("ann"), await broker.user("ben")];
  const hangUp = new AbortController();
  const wait = (user) => user.as("me").call("poll_messages", { wait: 25 }, { signal: hangUp.signal });
  const open = (user, path) =>
    fetch(broker.url + path, { headers: { authorization: `Bearer ${user.token}`, accept: "text/event-stream" } });

  const waits = Promise.allSettled([wait(ann), wait(ann), wait(ben)]);
  await broker.untilOpen(3);
  await expect(wait(ann)).rejects.toThrow("This token is at its limit of 2");
  await expect(wait(ben)).rejects.toThrow("This instance is at its limit of 3");
  for (const path of ["/api/v1/events", "/mcp"]) {
    expect((await (await open(ann, path)).json()).error.code).toBe("limit_reached");
  }
  await ann.as("me").call("poll_messages");

  hangUp.abort();
  await waits;
  await broker.untilOpen(0);
  await ann.as("me").call("poll_messages", { wait: 0.01 });
});

/** One response to a client that asks and never reads. */
async function unreadResponse() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = connect(server.address().port, "127.0.0.1").on("error", () => {});
  onTestFinished(() => void [client.destroy(), server.close()]);
  client.write("GET / HTTP/1.1\r\nhost: test\r\n\r\n");
  return (await once(server, "request"))[1];
}

test("a stream whose reader falls behind is cut off before it holds much", async () => {
  const response = await unreadResponse();
  const stream = startEventStream(response, () => {});
  let most = 0;
  for (let sent = 0; sent < 5000 && !response.destroyed; sent++) {
    stream.send("x".repeat(20_000));
    most = Math.max(most, response.writableLength);
    await new Promise(setImmediate);
  }
  expect(response.destroyed).toBe(true);
  expect(most).toBeLessThan(limits.streamBufferBytes + 30_000);
});

test("a connection whose reader takes nothing is closed, and one with nothing to take is not", async () => {
  const [stalled, quiet] = [await unreadResponse(), await unreadResponse()];
  const sockets = [stalled.socket, quiet.socket];
  stalled.end(Buffer.alloc(30e6));
  const watching = watchReaders(new Set(sockets), 20);
  onTestFinished(() => clearInterval(watching));
  await soon(() => sockets.map((socket) => socket.destroyed)).toEqual([true, false]);
});

test("metrics count calls without naming anyone, for tokens of the first workspace", async () => {
  const broker = await startBroker();
  const scrape = (token) => fetch(`${broker.url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
  const reader = await broker.user("prometheus", { scope: "read" });
  const zebra = await broker.admin.agent("zebra");
  await zebra.call("poll_messages", { wait: 0.01 });
  await zebra.fail("send_message", { to: "okapi", content: "hi" });

  const text = await (await scrape(reader.token)).text();
  expect(text).toContain('broker_call_seconds_count{operation="register"} 1');
  expect(text).toContain('broker_waits_total{operation="poll_messages"} 1');
  expect(text).toContain('broker_failures_total{operation="send_message",code="agent_not_found"} 1');
  expect(text).toMatch(/^broker_listener_up 1$.*^process_resident_memory_bytes \d+/ms);
  expect(text).not.toMatch(/zebra|okapi/);

  const outsiders = [
    "unknown",
    (await broker.workspace()).admin.token,
    (await broker.admin.call("create_token", { agent: "zebra" })).token,
  ];
  expect(await Promise.all(outsiders.map(async (token) => (await scrape(token)).status))).toEqual([401, 403, 403]);
});
