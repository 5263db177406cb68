import { describe, expect, test } from "vitest";
import { DAY, useBroker } from "../support/harness.ts";
import { connectMcp, eras } from "../support/mcp-clients.ts";

const broker = useBroker({ instances: 2 });
const contents = (result) => result.messages.map((message) => message.content);

describe.each(eras)("with the official %s client", (era) => {
  /** A new workspace, and a way to open a window in it as a user of its own. */
  async function team() {
    const workspace = await broker.workspace();
    return async (name, { instance = 0, ...options } = {}) => {
      const { token } = await workspace.user(`${name}-owner`);
      const window = await connectMcp(era, broker.servers[instance].url, token, options);
      return { ...window, registered: await window.register({ name }) };
    };
  }

  /** A `fetch` that lets the server finish the next call, and then loses its response. */
  function lossyNetwork() {
    const network = {
      loseNext: false,
      async fetch(url, init) {
        const response = await fetch(url, init);
        if (!network.loseNext || !init.body?.includes("tools/call")) return response;
        network.loseNext = false;
        await response.text();
        throw new TypeError("connection reset");
      },
    };
    return network;
  }

  test("a message to a name that nobody has yet is refused, unless it is held", async () => {
    const open = await team();
    const alice = await open("alice");
    await expect(alice.call("send_message", { to: "bob", content: "hello" })).rejects.toMatchObject({
      code: "agent_not_found",
      message: expect.stringContaining("hold"),
    });
    await alice.call("send_message", { to: "bob", content: "hello", hold: true });
    expect(contents(await (await open("bob")).call("poll_messages"))).toEqual(["hello"]);
  });

  test("jobs posted to a channel outlive their poster and a restart", async () => {
    const open = await team();
    const pipeline = await open("pipeline");
    await pipeline.call("create_channel", { name: "#jobs" });
    for (const content of ["lint", "test", "ship"]) await pipeline.call("send_message", { channel: "#jobs", content });
    await pipeline.call("unregister");
    await broker.restart();
    const worker = await open("worker-1");
    await worker.call("join_channel", { channel: "#jobs" });
    expect(contents(await worker.call("poll_messages"))).toEqual(["lint", "test", "ship"]);
  });

  test("a waiter gets a message from another user on another instance", async () => {
    const open = await team();
    const [backend, frontend] = [await open("backend-dev"), await open("frontend-dev", { instance: 1 })];
    const waiting = frontend.call("poll_messages", { wait: 50 });
    await broker.untilOpen(era === eras[0] ? 2 : 1, 1);
    await backend.call("send_message", { to: "frontend-dev", content: "GET /orders is live" });
    expect((await waiting).messages).toMatchObject([{ from: "backend-dev", content: "GET /orders is live" }]);
  });

  test("a message sent just as a wait begins ends that wait", async () => {
    const open = await team();
    const [alice, bob] = [await open("alice"), await open("bob", { instance: 1 })];
    let ack = [];
    for (let round = 0; round < 10; round++) {
      const [{ messages }, { message_id }] = await Promise.all([
        bob.call("poll_messages", { wait: 50, ack }, { timeout: 5000 }),
        alice.call("send_message", { to: "bob", content: `round ${round}` }),
      ]);
      ack = messages.map(({ id }) => id);
      expect(ack).toEqual([message_id]);
    }
  });

  test("a poll whose response is lost loses no message", async () => {
    const open = await team();
    const network = lossyNetwork();
    const [alice, bob] = [await open("alice"), await open("bob", { fetch: network.fetch })];
    await alice.call("send_message", { to: "bob", content: "hi" });
    network.loseNext = true;
    await expect(bob.call("poll_messages")).rejects.toThrow("connection reset");
    expect((await bob.call("poll_messages")).messages).toMatchObject([{ content: "hi", redelivered: true }]);
  });

  test("a send repeated with its key after a lost response arrives once", async () => {
    const open = await team();
    const network = lossyNetwork();
    const [alice, bob] = [await open("alice", { fetch: network.fetch }), await open("bob")];
    const send = () => alice.call("send_message", { to: "bob", content: "deploy", idempotency_key: "k1" });
    network.loseNext = true;
    await expect(send()).rejects.toThrow("connection reset");
    expect(await send()).toMatchObject({ duplicate: true });
    expect(contents(await bob.call("poll_messages"))).toEqual(["deploy"]);
  });

  test("a misspelt name or argument is refused with the right one, and nothing is stored", async () => {
    const open = await team();
    const [alice, reviewer] = [await open("alice"), await open("reviewer")];
    await expect(alice.call("send_message", { to: "reviwer", content: "hi" })).rejects.toMatchObject({
      code: "agent_not_found",
      suggestions: ["reviewer"],
    });
    await expect(alice.call("send_message", { to: "reviewer", message: "hi" })).rejects.toMatchObject({
      code: "validation_error",
      message: expect.stringContaining('"content"'),
    });
    expect((await alice.call("get_history")).messages).toEqual([]);
    expect(await reviewer.call("heartbeat")).toMatchObject({ unread_count: 0 });
  });

  test("any result tells a busy agent that it has mail", async () => {
    const open = await team();
    const [alice, bob] = [await open("alice"), await open("bob", { instance: 1 })];
    await alice.call("send_message", { to: "bob", content: "hi" });
    for (const tool of ["heartbeat", "list_peers", "list_channels"]) {
      expect(await bob.call(tool)).toMatchObject({ unread_count: 1 });
    }
  });

  test("an agent whose window closed yesterday gets its mail and channels back by name alone", async () => {
    const open = await team();
    const yesterday = await open("bob");
    await yesterday.call("create_channel", { name: "#plans" });
    await yesterday.client.close();
    await broker.advance(DAY);
    const alice = await open("alice");
    expect(await alice.call("send_message", { to: "bob", content: "hi" })).toMatchObject({ offline: ["bob"] });
    const today = await open("bob");
    expect(today.registered).toMatchObject({ resumed: true, channels: ["#plans"], unread_count: 1 });
    expect(contents(await today.call("poll_messages"))).toEqual(["hi"]);
  });
});
