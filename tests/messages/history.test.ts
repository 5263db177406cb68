import { expect, test } from "vitest";
import { DAY, useBroker } from "../support/harness.ts";

const broker = useBroker({ env: { BROKER_STALE_AFTER: `${20 * DAY}` } });

async function trio() {
  const team = await broker.workspace();
  const [ann, ben, cat] = await Promise.all(["ann", "ben", "cat"].map((name) => team.user(name)));
  return {
    team,
    ann,
    ben,
    cat,
    alice: await ann.agent("alice"),
    bob: await ben.agent("bob"),
    carol: await cat.agent("carol"),
  };
}

const contents = async (caller, args = {}) =>
  (await caller.call("get_history", args)).messages.map((message) => message.content);

test("direct mail is read by its two users and admins, and group mail by all", async () => {
  const { team, ben, alice, carol } = await trio();
  await alice.call("send_message", { to: "bob", content: "private" });
  await alice.call("send_message", { to: "all", content: "public" });
  expect(await contents(ben)).toEqual(["private", "public"]);
  expect(await contents(team.admin)).toEqual(["private", "public"]);
  expect(await contents(carol)).toEqual(["public"]);
  expect(await contents(ben, { peer: "alice" })).toEqual(["private"]);
  expect(await contents(carol, { peer: "alice" })).toEqual([]);
  expect((await carol.fail("get_history", { thread: 1 })).code).toBe("message_not_found");
  expect((await carol.fail("send_message", { reply_to: 1, content: "x" })).code).toBe("message_not_found");
});

test("text is kept exactly, and search is literal and without case in any script", async () => {
  const { alice } = await trio();
  const texts = ["สวัสดี 你好 👩‍💻", "</script>", "'); drop table", "%_\\", "ΟΔΟΣ Straße", "Plain ASCII"];
  for (const content of texts) await alice.call("send_message", { to: "bob", content });
  for (const text of texts) expect(await contents(alice, { search: text })).toEqual([text]);
  for (const search of ["οδοσ", "ς s", "STRASSE"]) expect(await contents(alice, { search })).toEqual([texts[4]]);
  expect(await contents(alice, { search: "pLAIN a" })).toEqual(["Plain ASCII"]);
});

test("a page cut for size keeps the newest, and paging back misses nothing", async () => {
  const { alice } = await trio();
  for (let n = 0; n < 5; n++) await alice.call("send_message", { to: "bob", content: "x".repeat(15_000) });
  const pages = [];
  for (let more = true; more; ) {
    const result = await alice.call("get_history", { before_seq: pages.at(-1)?.[0] });
    pages.push(result.messages.map((message) => message.id));
    more = result.more;
  }
  expect(pages).toEqual([[4, 5], [2, 3], [1]]);
});

test("a purge removes the user's own old messages, but none that is unread or held", async () => {
  const { team, ann, alice, bob } = await trio();
  for (const content of ["read", "unread"]) await alice.call("send_message", { to: "bob", content });
  await alice.call("send_message", { to: "dave", content: "held", hold: true });
  await bob.call("send_message", { reply_to: 1, content: "bob's" });
  await alice.call("ack_message", { message_id: 4 });
  await broker.advance(2 * DAY);
  const before_date = broker.clock.now().toISOString().slice(0, 10);
  await alice.call("send_message", { reply_to: 4, content: "recent" });
  await bob.call("ack_message", { message_id: 5 });

  expect(await ann.call("purge_history", { before_date })).toEqual({ deleted: 1, kept_unread: 2 });
  expect(await team.admin.call("purge_history", { before_date })).toEqual({ deleted: 1, kept_unread: 2 });
  expect(await contents(team.admin)).toEqual(["unread", "held", "recent"]);
  expect((await ann.fail("purge_history", { before_date: "01/02/2027" })).message).toContain("ISO");
});

test("a purge of several steps counts each message once, though all were sent at one moment", async () => {
  const { team, alice } = await trio();
  await alice.call("send_message", { to: "bob", content: "unread" });
  await broker.sql`
    insert into messages (workspace_id, id, sender, owner, address, direct, content, size, sent_at)
    select w.id, n + 1, 'alice', 'ann', 'all', false, 'old', 0, '2020-01-01 00:00:00.000001Z'
    from workspaces w, generate_series(1, 2500) n where w.key = ${team.name}`;
  const purged = await team.admin.call("purge_history", { before_date: "2999-01-01" });
  expect(purged).toEqual({ deleted: 2500, kept_unread: 1 });
});
