import { expect, test } from "vitest";
import { MINUTE, useBroker } from "../support/harness.ts";

const broker = useBroker({ instances: 2 });

async function users() {
  const team = await broker.workspace();
  return { team, ann: await team.user("ann"), ben: await team.user("ben") };
}

test("a session stays its agent on another instance and across a restart", async () => {
  const { ann } = await users();
  const registered = await ann.session("window").call("register", { name: "alice", role: "worker" });
  expect(registered).toMatchObject({ name: "alice", resumed: false, online_count: 1 });
  expect(registered).not.toHaveProperty("as");
  await broker.restart(1);
  expect(await ann.on(1).session("window").call("register")).toMatchObject({
    name: "alice",
    role: "worker",
    resumed: true,
  });
});

test("a session's binding belongs to its user", async () => {
  const { ann, ben } = await users();
  await ann.session("same-id").call("register", { name: "alice" });
  expect(await ben.session("same-id").fail("poll_messages")).toMatchObject({ code: "not_registered", agents: [] });
});

test("a subagent is not taken for its parent, and the error lists the user's agents", async () => {
  const { ann } = await users();
  await ann.session("window").call("register", { name: "alice" });
  await ann.as("me").call("send_message", { to: "alice", content: "x" });
  expect(await ann.session("window", "sub").fail("poll_messages")).toMatchObject({
    code: "not_registered",
    agents: ["alice"],
  });
  expect((await ann.session("window").call("poll_messages")).messages[0]).not.toHaveProperty("redelivered");
});

test("a name online in a session needs a takeover, which ends the old session's wait", async () => {
  const { ann } = await users();
  const [first, second] = [ann.session("first"), ann.on(1).session("second")];
  await first.call("register", { name: "alice" });
  expect(await second.fail("register", { name: "ALICE" })).toMatchObject({
    code: "name_in_use",
    suggestions: ["alice-2"],
  });

  const waiting = first.fail("poll_messages", { wait: 40 });
  await broker.untilOpen(1);
  await second.call("register", { name: "alice", takeover: true });
  expect(await waiting).toMatchObject({ code: "not_registered", message: expect.stringContaining("moved") });
  expect((await first.fail("heartbeat")).message).toContain("moved");
  expect((await first.call("register", { name: "alice-2" })).resumed).toBe(false);
});

test("a name whose session has gone quiet moves without a takeover", async () => {
  const { ann } = await users();
  await ann.session("first").call("register", { name: "alice" });
  await broker.advance(2 * MINUTE);
  expect((await ann.session("second").call("register", { name: "alice" })).resumed).toBe(true);
});

test("windows that look alike get handles, and only the latest one works", async () => {
  const { ann, ben } = await users();
  const first = await ann.call("register", { name: "worker" });
  expect(first.as).toMatch(/^worker~/);
  expect(first.hint).toContain(first.as);
  expect((await ann.as(first.as).call("register")).as).toBe(first.as);

  const second = await ann.call("register", { name: "worker" });
  expect((await ann.as(first.as).fail("heartbeat")).message).toContain("moved");
  expect((await ben.as(second.as).fail("heartbeat")).code).toBe("forbidden");
  // A bare name works for its owner and moves no session.
  await ann.as("worker").call("register", { role: "tester" });
  expect((await ann.as(second.as).call("register")).role).toBe("tester");
});

test("another user's name can be neither registered nor acted as", async () => {
  const { ann, ben } = await users();
  await ann.agent("alice");
  expect(await ben.fail("register", { name: "alice", takeover: true })).toMatchObject({
    code: "name_taken",
    suggestions: ["alice-2"],
  });
  expect((await ben.as("alice").fail("poll_messages")).code).toBe("forbidden");
  expect((await ben.as("user:ann").fail("poll_messages")).code).toBe("forbidden");
  expect((await ben.as("nobody").fail("poll_messages")).code).toBe("not_registered");
});

test("a role alone gives distinct names, even at once on two instances", async () => {
  const { ann } = await users();
  const results = await Promise.all(
    [0, 1, 0, 1].map((instance) => ann.on(instance).call("register", { role: "worker" })),
  );
  expect(results.map((result) => result.name).sort()).toEqual(["worker", "worker-2", "worker-3", "worker-4"]);
  expect((await ann.fail("register")).code).toBe("not_registered");
});

test("the header names the agent, and the argument beats it", async () => {
  const { ann } = await users();
  await Promise.all([ann.agent("one"), ann.agent("two")]);
  const init = { headers: { "broker-agent": "one" } };
  expect((await ann.call("register", {}, init)).name).toBe("one");
  expect((await ann.call("register", { as: "two" }, init)).name).toBe("two");
});

test("a pinned token is its agent and no other", async () => {
  const { team, ann } = await users();
  await ann.agent("other");
  const ci = await team.user("ann", { agent: "ci" });
  expect((await ci.call("send_message", { to: "other", content: "x" })).message_id).toBe(1);
  expect((await ci.call("whoami")).agents).toEqual(["ci"]);
  expect((await ci.call("register", { as: "@CI" })).name).toBe("ci");
  for (const args of [{ name: "other" }, { as: "other" }, { as: "me" }]) {
    expect((await ci.fail("register", args)).code).toBe("forbidden");
  }
});

test.each(["all", "Broker", "me", "none", "two words", "a".repeat(33), "é"])("%j is no name", async (name) => {
  expect((await broker.admin.fail("register", { name })).code).toBe("validation_error");
});
