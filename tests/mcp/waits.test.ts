import { afterEach, describe, expect, test, vi } from "vitest";
import { useBroker } from "../support/harness.ts";
import { connectMcp, eras, messagesOf, postMcp } from "../support/mcp-clients.ts";

const broker = useBroker({ instances: 2 });
const [legacy, modern] = eras;
afterEach(() => vi.restoreAllMocks());

async function setting() {
  const team = await broker.workspace();
  const ann = await team.user("ann");
  const [alice, bob] = [await ann.agent("alice"), await ann.agent("bob")];
  return { team, ann, alice, send: () => bob.call("send_message", { to: "alice", content: "hi" }) };
}

const poll = (id, wait) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { name: "poll_messages", arguments: { as: "alice", wait } },
});
const cancel = (requestId) => ({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
const session = (id) => ({ "mcp-session-id": id });

describe.each(eras)("with the official %s client", (era) => {
  /** A 2025 client also holds its GET stream open. */
  const idle = era === legacy ? 1 : 0;

  test("a wait that its caller gave up leaves later mail untouched", async () => {
    const { ann, alice, send } = await setting();
    const { call } = await connectMcp(era, broker.url, ann.token);
    const giveUp = new AbortController();
    const waiting = call("poll_messages", { as: "alice", wait: 50 }, { signal: giveUp.signal });
    await broker.untilOpen(idle + 1);
    giveUp.abort();
    await expect(waiting).rejects.toThrow();
    await broker.untilOpen(idle);
    await send();
    expect((await alice.call("poll_messages")).messages[0]).not.toHaveProperty("redelivered");
  });

  test("a wait fails when its token is revoked, and is answered when the server stops", async () => {
    const { ann } = await setting();
    const { id, token } = await ann.call("create_token");
    const wait = async (token) =>
      (await connectMcp(era, broker.url, token)).call("poll_messages", { as: "alice", wait: 50 });
    const [revoked, kept] = [wait(token).catch((error) => error), wait(ann.token)];
    await broker.untilOpen(2 * (idle + 1));
    await ann.on(1).call("revoke_token", { id });
    expect(await revoked).toMatchObject({ code: "unauthorized" });
    await broker.restart();
    expect(await kept).toMatchObject({ messages: [] });
  });
});

test.each([
  [modern, { name: "claude-code" }, 240],
  [legacy, { headers: { "user-agent": "claude-code/2.1.358 (cli)" } }, 240],
  [modern, { name: "another" }, 50],
  [legacy, {}, 50],
])("a %s client known by %j waits for at most %i seconds", async (era, options, seconds) => {
  const { ann, send } = await setting();
  const { call } = await connectMcp(era, broker.url, ann.token, options);
  const timers = vi.spyOn(globalThis, "setTimeout");
  const waiting = call("poll_messages", { as: "alice", wait: 3600 });
  await broker.untilOpen(era === legacy ? 2 : 1);
  const delays = timers.mock.calls.map(([, ms]) => ms / 1000);
  expect(delays.filter((delay) => [50, 240, 3600].includes(delay))).toEqual([seconds]);
  await send();
  await waiting;
});

test("a wait is an event stream that starts at once and is kept alive, and any other call is JSON", async () => {
  const { ann, send } = await setting();
  expect((await postMcp(broker.url, ann.token, poll(1, 0))).headers.get("content-type")).toBe("application/json");

  const intervals = vi.spyOn(globalThis, "setInterval");
  const response = await postMcp(broker.url, ann.token, poll(2, "50"));
  expect(response.headers.get("content-type")).toBe("text/event-stream");
  const [tick, , ...args] = intervals.mock.calls.find(([, ms]) => ms === 15_000);
  tick(...args);
  await send();
  expect(await response.text()).toMatch(/: keep-alive\n\ndata: .*"id":2/s);
});

test("a client that accepts only JSON gets its wait as JSON", async () => {
  const { ann, send } = await setting();
  const waiting = postMcp(broker.url, ann.token, poll(1, 50), { accept: "application/json" });
  await broker.untilOpen(1);
  await send();
  expect((await (await waiting).json()).result.structuredContent.messages).toHaveLength(1);
});

test.each([
  ["alone", poll(1, 50)],
  ["in a batch", [poll(1, 50)]],
])("a hang-up ends a wait sent %s", async (_how, body) => {
  const { ann } = await setting();
  const hangUp = new AbortController();
  await postMcp(broker.url, ann.token, body, {}, hangUp.signal);
  await broker.untilOpen(1);
  hangUp.abort();
  await broker.untilOpen(0);
});

test("a cancellation sent to another instance ends that caller's request and no other", async () => {
  const { team, ann, send } = await setting();
  const [here, there] = broker.servers.map(({ url }) => url);
  const otherToken = (await ann.call("create_token")).token;
  const target = await postMcp(here, ann.token, poll(0, 50), session("a"));
  const bystanders = [
    await postMcp(here, ann.token, poll("0", 50), session("a")),
    await postMcp(here, ann.token, poll(0, 50), session("b")),
    await postMcp(here, ann.token, poll(0, 50)),
    await postMcp(here, otherToken, poll(0, 50), session("a")),
  ];
  await postMcp(there, (await team.user("ben")).token, cancel(0), session("b"));
  expect((await postMcp(there, ann.token, cancel(0), session("a"))).status).toBe(202);
  expect(await messagesOf(target)).toEqual([]);

  await send();
  for (const response of bystanders) {
    expect(await messagesOf(response)).toMatchObject([{ result: { structuredContent: { unread_count: 1 } } }]);
  }
});
