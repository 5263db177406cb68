import fc from "fast-check";
import { expect, test } from "vitest";
import { useBroker } from "../support/harness.ts";

const broker = useBroker();

async function pair() {
  const ann = await (await broker.workspace()).user("ann");
  const alice = await ann.agent("alice");
  const send = (args = {}) => alice.call("send_message", { to: "bob", content: "x", ...args });
  return { ann, alice, send, bob: await ann.agent("bob") };
}

const ids = (result) => result.messages.map((message) => message.id);

test("when not all fit, new mail goes before shown mail, and direct before group", async () => {
  const { send, bob } = await pair();
  await send();
  await bob.call("poll_messages");
  await send({ to: "all" });
  await send({ to: "all" });
  await send();
  const first = await bob.call("poll_messages", { limit: 2 });
  expect([ids(first), first.more, first.unread_count]).toEqual([[2, 4], true, 4]);
  expect(ids(await bob.call("poll_messages", { limit: 2 }))).toEqual([1, 3]);
});

test("`since` hides what was shown and never skips what was not", async () => {
  const { send, bob } = await pair();
  await send({ type: "a" });
  await send({ type: "b" });
  expect(ids(await bob.call("poll_messages", { type: "b" }))).toEqual([2]);
  expect(ids(await bob.call("poll_messages", { since: 2 }))).toEqual([1]);
  expect(ids(await bob.call("poll_messages", { since: 2 }))).toEqual([]);
});

test("a filtered wait sleeps through other mail, and marks none of it", async () => {
  const { ann, send, bob } = await pair();
  const waiting = bob.call("poll_messages", { from: "user:ann", wait: 40 });
  await broker.untilOpen(1);
  await send();
  await ann.as("me").call("send_message", { to: "bob", content: "x" });
  expect(ids(await waiting)).toEqual([2]);
  expect((await bob.call("get_history")).messages.map((message) => message.state)).toEqual(["waiting", "seen"]);
});

test("a wait that runs out is empty, and one whose caller hung up marks nothing", async () => {
  const { send, bob } = await pair();
  expect(await bob.call("poll_messages", { wait: 0.05 })).toEqual({ messages: [], unread_count: 0 });
  const hangUp = new AbortController();
  const waiting = bob.call("poll_messages", { wait: 40 }, { signal: hangUp.signal });
  await broker.untilOpen(1);
  hangUp.abort();
  await expect(waiting).rejects.toThrow("abort");
  await broker.untilOpen(0);
  await send();
  expect((await bob.call("poll_messages")).messages[0]).not.toHaveProperty("redelivered");
});

test("a message sent as a wait begins is never slept through", async () => {
  const { send, bob } = await pair();
  for (let id = 1; id <= 30; id++) {
    const [polled] = await Promise.all([bob.call("poll_messages", { ack: [id - 1], wait: 5 }), send()]);
    expect(ids(polled)).toEqual([id]);
  }
});

test("polls stay under the size limit, and mark as shown only what they hold", async () => {
  const { send, bob } = await pair();
  const content = fc.tuple(fc.constantFrom("a", '"', "\u0001", "👩"), fc.integer({ min: 1, max: 32_000 }));
  const property = fc.asyncProperty(fc.array(content, { minLength: 1, maxLength: 6 }), async (contents) => {
    const sent = contents.map(([character, length]) => character.repeat(length));
    for (const text of sent) await send({ content: text, type: "t", ttl_seconds: 600 });
    const received = [];
    while (received.length < sent.length) {
      const result = await bob.call("poll_messages");
      if (result.messages.length > 1) expect(JSON.stringify(result).length).toBeLessThan(40_000);
      expect(result.messages.filter((message) => message.redelivered)).toEqual([]);
      received.push(...result.messages.map((message) => message.content));
      await bob.call("ack_message", { message_id: ids(result) });
    }
    expect(received).toEqual(sent);
  });
  await fc.assert(property, { seed: 11, numRuns: 8 });
});

test("a full page of short messages fits, and the unread count stops at 1,000", async () => {
  const { send, bob } = await pair();
  for (let round = 0; round < 21; round++) await Promise.all(Array.from({ length: 50 }, () => send()));
  const result = await bob.call("poll_messages", { limit: 500 });
  expect([result.messages.length, result.unread_count]).toEqual([200, 1000]);
});
