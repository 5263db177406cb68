import { expect, test } from "vitest";
import { DAY, MINUTE, useBroker } from "../support/harness.ts";

const broker = useBroker({ instances: 2 });

async function pair() {
  const team = await broker.workspace();
  const ann = await team.user("ann");
  const ben = await team.user("ben");
  return { team, ann, ben, alice: await ann.agent("alice"), bob: await ben.on(1).agent("Bob") };
}

const contents = (result) => result.messages.map((message) => message.content);

test("a message arrives with its sender and owner, and comes back until acknowledged", async () => {
  const { alice, bob } = await pair();
  expect(await alice.call("send_message", { to: "@bob", content: "hi", type: "note" })).toEqual({
    message_id: 1,
    delivered_to: ["Bob"],
    recipient_count: 1,
    unread_count: 0,
  });
  const first = await bob.call("poll_messages");
  expect(first.messages).toEqual([
    { id: 1, from: "alice", owner: "ann", to: "Bob", content: "hi", type: "note", sent_at: expect.any(String) },
  ]);
  expect(first.hint).toContain("ack");
  expect((await bob.call("poll_messages")).messages).toMatchObject([{ id: 1, redelivered: true }]);
  expect(await bob.call("poll_messages", { ack: [1, 9] })).toEqual({ messages: [], unread_count: 0, unknown_ids: [9] });
  expect(await bob.call("ack_message", { message_id: 1 })).toEqual({ acked: [1], unread_count: 0 });
});

test("a reply finds its way back and acknowledges the original", async () => {
  const { alice, bob } = await pair();
  await alice.call("send_message", { to: "bob", content: "ready?" });
  expect(await bob.call("send_message", { reply_to: "#1", content: "yes" })).toMatchObject({
    delivered_to: ["alice"],
    unread_count: 0,
  });
  expect((await alice.call("send_message", { reply_to: 1, content: "good" })).delivered_to).toEqual(["Bob"]);
  await alice.call("send_message", { to: "bob", content: "unrelated" });
  expect(contents(await bob.call("get_history", { thread: 2 }))).toEqual(["ready?", "yes", "good"]);
});

test("a reply that fails acknowledges nothing", async () => {
  const { alice, bob } = await pair();
  await alice.call("send_message", { to: "bob", content: "ready?" });
  expect((await bob.fail("send_message", { reply_to: 1, to: "nobody", content: "x" })).code).toBe("agent_not_found");
  expect((await bob.call("heartbeat")).unread_count).toBe(1);
});

test("a wait on one instance ends with a message sent on another", async () => {
  const { alice, bob } = await pair();
  const waiting = bob.call("poll_messages", { wait: 40 });
  await broker.untilOpen(1, 1);
  await alice.call("send_message", { to: "bob", content: "new endpoint" });
  expect(contents(await waiting)).toEqual(["new endpoint"]);
});

test("a misspelt name is refused with suggestions, and nothing is stored", async () => {
  const { team, ann, alice } = await pair();
  await ann.agent("reviewer");
  const error = await alice.fail("send_message", { to: "reviwer", content: "x" });
  expect(error).toMatchObject({ code: "agent_not_found", suggestions: ["reviewer"] });
  expect(error.message).toContain("hold");
  expect((await alice.fail("send_message", { to: "ben", content: "x" })).suggestions).toEqual(["user:ben", "Bob"]);
  expect((await team.admin.call("get_history")).messages).toEqual([]);
});

test("held mail goes to whoever first registers the name", async () => {
  const { ben, alice } = await pair();
  expect(await alice.call("send_message", { to: "carol", content: "early", hold: true })).toMatchObject({ held: true });
  expect((await alice.call("get_history", { peer: "carol" })).messages).toMatchObject([{ state: "waiting" }]);
  expect((await ben.call("register", { name: "Carol" })).unread_count).toBe(1);
  expect(contents(await ben.as("carol").call("poll_messages"))).toEqual(["early"]);
});

test("mail held while its name is being registered is never stranded", async () => {
  const { ben, alice } = await pair();
  for (let round = 0; round < 10; round++) {
    const to = `late-${round}`;
    const send = () => alice.call("send_message", { to, content: "x", hold: true });
    const [late] = await Promise.all([ben.on(1).agent(to), send().then(send).then(send)]);
    expect((await late.call("heartbeat")).unread_count).toBe(3);
  }
});

test("held mail expires after seven days, and its sender is told once", async () => {
  const { ben, alice } = await pair();
  await alice.call("send_message", { to: "carol", content: "early", hold: true });
  await broker.advance(7 * DAY + MINUTE);
  expect((await alice.call("poll_messages")).messages).toMatchObject([{ from: "broker", type: "alert" }]);
  expect((await ben.call("register", { name: "carol" })).unread_count).toBe(0);
});

test("repeats of a keyed send, at once and on two instances, store one message", async () => {
  const { ann, alice, bob } = await pair();
  const args = { to: "bob", content: "once", idempotency_key: "k" };
  const results = await Promise.all(
    Array.from({ length: 12 }, (_, n) =>
      ann
        .on(n % 2)
        .as("alice")
        .call("send_message", args),
    ),
  );
  expect(results.map((result) => result.message_id)).toEqual(Array(12).fill(1));
  expect(results.filter((result) => !result.duplicate)).toHaveLength(1);
  expect(contents(await bob.call("poll_messages"))).toEqual(["once"]);
  expect((await alice.fail("send_message", { ...args, content: "other" })).code).toBe("idempotency_conflict");

  await broker.advance(DAY + MINUTE);
  expect(await alice.call("send_message", args)).toMatchObject({ message_id: 2, offline: ["Bob"] });
});

test("an expired message leaves the inbox and stays in history", async () => {
  const { alice, bob } = await pair();
  await alice.call("send_message", { to: "bob", content: "soon stale", ttl_seconds: 30 });
  await broker.advance(31_000);
  expect(await bob.call("poll_messages")).toEqual({ messages: [], unread_count: 0 });
  expect((await bob.call("get_history")).messages).toMatchObject([{ state: "expired" }]);
});

test("a person has an inbox, which broadcasts do not reach", async () => {
  const { ben, alice } = await pair();
  await alice.call("send_message", { to: "user:Ben", content: "for you" });
  expect((await alice.call("send_message", { to: "*", content: "for agents" })).delivered_to).toEqual(["Bob"]);
  expect(contents(await ben.as("me").call("poll_messages"))).toEqual(["for you"]);
  await ben.as("me").call("send_message", { reply_to: 1, content: "thanks" });
  expect((await alice.call("poll_messages")).messages).toMatchObject([{ from: "user:ben", owner: "ben" }]);
});

test("role mail reaches the other holders of the role that have not left", async () => {
  const { ann, alice } = await pair();
  const first = await ann.agent("w1", { role: "Worker" });
  await ann.agent("w2", { role: "worker" });
  await (await ann.agent("w3", { role: "worker" })).call("unregister");
  expect((await first.call("send_message", { to: "role:WORKER", content: "x" })).delivered_to).toEqual(["w2"]);
  expect((await alice.fail("send_message", { to: "role:tester", content: "x" })).code).toBe("no_agents_with_role");
});

test("a reader that follows ids misses nothing while two instances write", async () => {
  const { ann, bob } = await pair();
  const sends = Array.from({ length: 200 }, (_, n) =>
    ann
      .on(n % 2)
      .as("alice")
      .call("send_message", { to: "bob", content: `${n}` }),
  );
  const ids = [];
  for (let ack = []; ids.length < 200; ids.push(...ack)) {
    ack = (await bob.call("poll_messages", { ack, wait: 10, limit: 200 })).messages.map((message) => message.id);
  }
  await Promise.all(sends);
  expect(ids).toEqual(Array.from({ length: 200 }, (_, n) => n + 1));
});
