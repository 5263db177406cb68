import { describe, expect, test } from "vitest";
import { DAY, MINUTE, useBroker } from "../support/harness.ts";
import { connectMcp, eras } from "../support/mcp-clients.ts";

const broker = useBroker({ instances: 2 });
const [legacy, modern] = eras;
const inbox = (name) => `broker://agents/${name}/inbox`;
const soon = (read) => expect.poll(read, { interval: 5, timeout: 5000 });

/** ann owns alice and amy. ben owns bob, who sends from the second instance. */
async function setting() {
  const team = await broker.workspace();
  const [ann, ben] = [await team.user("ann"), await team.user("ben")];
  const [alice] = [await ann.agent("alice"), await ann.agent("amy")];
  const bob = await ben.on(1).agent("bob");
  return { team, ann, ben, alice, send: (to) => bob.call("send_message", { to, content: `for ${to}` }) };
}

describe.each(eras)("with the official %s client", (era) => {
  test("a user lists and reads their own agents' inboxes, and reading consumes nothing", async () => {
    const { ann, alice, send } = await setting();
    await send("alice");
    const { client } = await connectMcp(era, broker.url, ann.token);
    expect((await client.listResources()).resources.map(({ uri }) => uri)).toEqual([inbox("alice"), inbox("amy")]);
    const { contents } = await client.readResource({ uri: inbox("alice") });
    const { messages } = await alice.call("poll_messages");
    expect(messages).toMatchObject([{ content: "for alice" }]);
    expect(JSON.parse(contents[0].text)).toEqual({ messages, unread_count: 1 });
  });

  test("a subscriber hears of mail sent through another instance, until it unsubscribes", async () => {
    const { ann, send } = await setting();
    const { subscribe, updates } = await connectMcp(era, broker.url, ann.token);
    const unsubscribe = await subscribe(inbox("ALICE"));
    await subscribe(inbox("amy"));
    await send("alice");
    await soon(() => updates).toEqual([inbox("ALICE")]);
    await unsubscribe();
    await send("alice");
    await send("amy");
    await soon(() => updates).toEqual([inbox("ALICE"), inbox("amy")]);
  });

  test("another user, an admin, another workspace and a pinned token neither read an inbox nor hear of it", async () => {
    const { team, ann, ben, send } = await setting();
    const elsewhere = await broker.workspace();
    const pinned = await ann.call("create_token", { agent: "amy" });
    const owner = await connectMcp(era, broker.url, ann.token);
    await owner.subscribe(inbox("alice"));

    const heard = [];
    for (const { token } of [ben, team.admin, await elsewhere.user("ann"), pinned]) {
      const { client, updates } = await connectMcp(era, broker.url, token);
      const uri = inbox("alice");
      expect((await client.listResources()).resources).not.toContainEqual(expect.objectContaining({ uri }));
      await expect(client.readResource({ uri })).rejects.toThrow("not the inbox of one of your agents");
      if (era === legacy) await expect(client.subscribeResource({ uri })).rejects.toThrow("not the inbox");
      else expect((await client.listen({ resourceSubscriptions: [uri] })).honoredFilter).toEqual({});
      heard.push(updates);
    }
    await send("alice");
    await soon(() => owner.updates).toEqual([inbox("alice")]);
    expect(heard.flat()).toEqual([]);
  });

  test("when hints may have been lost, only an inbox with unread mail is announced", async () => {
    const { ann, send } = await setting();
    const { subscribe, updates } = await connectMcp(era, broker.url, ann.token);
    await subscribe(inbox("amy"));
    await subscribe(inbox("alice"));
    await send("alice");
    await soon(() => updates).toEqual([inbox("alice")]);
    broker.servers[0].broker.bus.resync();
    await soon(() => updates).toEqual([inbox("alice"), inbox("alice")]);
  });

  test("a subscription keeps its agent online, and ends when its token is revoked", async () => {
    const { team, ann, send } = await setting();
    const { id, token } = await ann.call("create_token");
    const { subscribe, updates } = await connectMcp(era, broker.url, token);
    await subscribe(inbox("alice"));
    await send("alice");
    await soon(() => updates).toHaveLength(1);
    await broker.advance(5 * MINUTE);
    const { peers } = await ann.call("list_peers");
    expect(peers.filter((peer) => peer.online).map((peer) => peer.name)).toEqual(["alice"]);
    await team.admin.on(1).call("revoke_token", { id });
    await broker.untilOpen(0);
  });
});

test("a 2025 subscription made on one instance is delivered on a stream open on another", async () => {
  const { ann, send } = await setting();
  const balancer = (url, init) => fetch(init.method === "GET" ? `${broker.servers[1].url}/mcp` : url, init);
  const { subscribe, updates } = await connectMcp(legacy, broker.url, ann.token, { fetch: balancer });
  await broker.untilOpen(1, 1);
  await subscribe(inbox("alice"));
  await send("alice");
  await soon(() => updates).toEqual([inbox("alice")]);
});

test("a 2025 subscription outlives a restart, and announces the mail that came meanwhile", async () => {
  const { ann, send } = await setting();
  const { subscribe, updates } = await connectMcp(legacy, broker.url, ann.token);
  await subscribe(inbox("alice"));
  await broker.restart(0, { meanwhile: () => send("alice") });
  await soon(() => updates).toEqual([inbox("alice")]);
});

test("a 2026 stream is closed in good order at shutdown", async () => {
  const { ann } = await setting();
  const { client } = await connectMcp(modern, broker.url, ann.token);
  const { closed } = await client.listen({ resourceSubscriptions: [inbox("alice")] });
  await broker.restart();
  expect(await closed).toBe("graceful");
});

test("stored subscriptions go when their session is deleted or abandoned, and stay while it is connected", async () => {
  const { ann } = await setting();
  await broker.sql`delete from subscriptions`;
  const stored = async () => (await broker.sql`select session from subscriptions`).map((row) => row.session);
  const [deleted, abandoned, connected] = await Promise.all(
    [1, 2, 3].map(() => connectMcp(legacy, broker.url, ann.token)),
  );
  for (const { subscribe } of [deleted, abandoned, connected]) await subscribe(inbox("alice"));
  await deleted.transport.terminateSession();
  expect(await stored()).toHaveLength(2);
  await Promise.all([deleted.client.close(), abandoned.client.close()]);
  await broker.untilOpen(2);
  await broker.advance(8 * DAY);
  expect(await stored()).toEqual([connected.transport.sessionId]);
});
