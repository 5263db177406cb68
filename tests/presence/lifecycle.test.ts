import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE, startBroker, useBroker } from "../support/harness.ts";

const broker = useBroker({ env: { BROKER_MAX_AGENTS: "4" } });

async function team() {
  const workspace = await broker.workspace();
  const ann = await workspace.user("ann");
  const peers = async (args = {}) => (await ann.call("list_peers", args)).peers;
  return { workspace, ann, peers, alice: await ann.agent("alice") };
}

test("a silent agent goes offline, then leaves, and a call brings it back to its mail", async () => {
  const { ann, peers, alice } = await team();
  await alice.call("create_channel", { name: "jobs" });
  await broker.advance(2 * MINUTE);
  expect(await peers()).toMatchObject([{ name: "alice", online: false }]);
  await broker.advance(HOUR);
  expect(await peers()).toEqual([]);
  expect(await peers({ include_left: true })).toMatchObject([{ left: true }]);

  expect((await ann.as("me").call("send_message", { to: "alice", content: "x" })).offline).toEqual(["alice"]);
  expect(await alice.call("list_channels")).toMatchObject({ channels: [{ joined: true }], unread_count: 1 });
  expect(await peers()).toMatchObject([{ name: "alice", online: true }]);
});

test("an open wait keeps an agent online", async () => {
  const { ann, peers, alice } = await team();
  const waiting = alice.call("poll_messages", { wait: 40 });
  await broker.untilOpen(1);
  await broker.advance(2 * HOUR);
  expect(await peers()).toMatchObject([{ name: "alice", online: true }]);
  await ann.as("me").call("send_message", { to: "alice", content: "x" });
  await waiting;
});

test("status and note are shown, filtered on, and kept when left out", async () => {
  const { ann, peers, alice } = await team();
  await ann.agent("bob", { role: "Worker", metadata: { lang: "ts" } });
  expect(await alice.call("heartbeat", { status: "Working", note: "auth" })).toMatchObject({
    status: "busy",
    online_count: 2,
  });
  await alice.call("heartbeat");
  expect(await peers({ status: "busy" })).toMatchObject([{ name: "alice", note: "auth" }]);
  await ann.agent("bob");
  expect(await peers({ role: "worker" })).toMatchObject([{ name: "bob", metadata: { lang: "ts" } }]);
  expect(await peers({ after: "Alice" })).toMatchObject([{ name: "bob" }]);
  await ann.agent("bob", { metadata: {} });
  expect((await peers({ role: "worker" }))[0]).not.toHaveProperty("metadata");
});

test("a pruned name is free, and its next owner inherits nothing", async () => {
  const { workspace, ann, alice } = await team();
  await alice.call("create_channel", { name: "jobs" });
  await ann.as("me").call("send_message", { to: "#jobs", content: "group" });
  await alice.call("send_message", { to: "user:ann", content: "private" });
  await alice.call("unregister");
  await broker.advance(8 * DAY);

  const ben = await workspace.user("ben");
  expect(await ben.call("register", { name: "alice" })).toMatchObject({
    resumed: false,
    channels: [],
    unread_count: 0,
  });
  expect((await ben.as("alice").call("get_history")).messages).toMatchObject([{ content: "group" }]);
  expect((await ann.call("get_history")).messages).toHaveLength(2);
  expect((await ann.as("me").fail("send_message", { reply_to: 2, content: "x" })).code).toBe("agent_not_found");
});

test("unread direct mail or a pinned token keeps an agent from being pruned", async () => {
  const { workspace, ann, peers, alice } = await team();
  await ann.as("me").call("send_message", { to: "alice", content: "x" });
  await alice.call("unregister");
  await workspace.user("ann", { agent: "ci" });
  await broker.advance(30 * DAY);
  expect((await peers({ include_left: true })).map((peer) => peer.name)).toEqual(["alice", "ci"]);
});

test("agents that have left do not count against the limit, until they come back", async () => {
  const { ann, alice } = await team();
  await Promise.all(["b", "c", "d"].map((name) => ann.agent(name)));
  expect((await ann.fail("register", { name: "e" })).code).toBe("limit_reached");
  await alice.call("unregister");
  expect((await ann.call("register", { name: "e" })).resumed).toBe(false);
  expect((await alice.fail("heartbeat")).code).toBe("limit_reached");
});

test("after a long time down, silent agents first get time to come back", async () => {
  const own = await startBroker();
  await own.admin.agent("alice");
  await own.restart(0, { meanwhile: async () => own.skip(5 * HOUR) });
  await own.advance(30 * MINUTE);
  expect((await own.admin.call("list_peers")).peers).toHaveLength(1);
  await own.advance(31 * MINUTE);
  expect((await own.admin.call("list_peers")).peers).toEqual([]);
});
