import { describe, expect, test } from "vitest";
import { useBroker } from "../support/harness.ts";
import { connectMcp, eras, messagesOf, postMcp } from "../support/mcp-clients.ts";

const broker = useBroker({ instances: 2 });
const [legacy, modern] = eras;
const notRegistered = { code: "not_registered" };

async function user() {
  return (await broker.workspace()).user("ann");
}

describe.each(eras)("with the official %s client", (era) => {
  test("a session is the same agent after the server restarts", async () => {
    const window = await connectMcp(era, broker.url, (await user()).token);
    await window.register({ name: "alice" });
    await broker.restart();
    expect(await window.call("unregister")).toMatchObject({ name: "alice" });
  });

  test("a subagent that has not registered cannot read its parent's inbox", async () => {
    const ann = await user();
    const { call } = await connectMcp(era, broker.url, ann.token);
    const parent = { _caller: { session: "window-1" } };
    await call("register", { name: "alice", ...parent });
    await (await ann.agent("bob")).call("send_message", { to: "alice", content: "hi" });
    const subagent = { _caller: { session: "window-1", sub: "explorer" } };
    await expect(call("poll_messages", subagent)).rejects.toMatchObject(notRegistered);
    const [message] = (await call("poll_messages", parent)).messages;
    expect(message).toMatchObject({ content: "hi" });
    expect(message).not.toHaveProperty("redelivered");
  });

  test("nobody acts as another user's agent, or as a person", async () => {
    const team = await broker.workspace();
    await (await team.user("alice")).agent("alice-dev");
    const { call } = await connectMcp(era, broker.url, (await team.user("bob")).token);
    for (const as of ["alice-dev", "me"]) {
      await expect(call("poll_messages", { as })).rejects.toMatchObject({ code: "forbidden" });
    }
  });

  test("the Broker-Agent header names the caller", async () => {
    const ann = await user();
    await ann.agent("alice");
    const { call } = await connectMcp(era, broker.url, ann.token, { headers: { "broker-agent": "alice" } });
    expect(await call("unregister")).toMatchObject({ name: "alice" });
  });

  test("each Codex thread is a session of its own", async () => {
    const { call } = await connectMcp(era, broker.url, (await user()).token);
    const thread = (threadId) => ({ _meta: { threadId } });
    for (const name of ["one", "two"]) expect(await call("register", { name }, thread(name))).not.toHaveProperty("as");
    expect(await call("unregister", {}, thread("one"))).toMatchObject({ name: "one" });
    await expect(call("heartbeat", {}, thread("three"))).rejects.toMatchObject(notRegistered);
  });
});

test("of two windows that look alike, the first is told that its name moved", async () => {
  const { token } = await user();
  const [first, second] = [await connectMcp(modern, broker.url, token), await connectMcp(modern, broker.url, token)];
  await first.register({ name: "worker" });
  await second.register({ name: "worker" });
  await expect(first.call("poll_messages")).rejects.toMatchObject({
    ...notRegistered,
    message: expect.stringContaining("moved"),
  });
  expect(await second.call("poll_messages")).toMatchObject({ messages: [] });
});

test("a name that is online in another MCP session moves only on a takeover", async () => {
  const { token } = await user();
  const [first, second] = [await connectMcp(legacy, broker.url, token), await connectMcp(legacy, broker.url, token)];
  expect(await first.register({ name: "worker" })).not.toHaveProperty("as");
  await expect(second.register({ name: "worker" })).rejects.toMatchObject({ code: "name_in_use" });
  await second.register({ name: "worker", takeover: true });
  await expect(first.call("poll_messages")).rejects.toMatchObject(notRegistered);
});

describe("a session id", () => {
  async function registered() {
    const team = await broker.workspace();
    const ann = await team.user("ann");
    const { register, transport } = await connectMcp(legacy, broker.url, ann.token);
    await register({ name: "alice" });
    const headers = { "mcp-session-id": transport.sessionId };
    const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "heartbeat" } };
    async function heartbeat(token, instance = 0) {
      const [{ result }] = await messagesOf(await postMcp(broker.servers[instance].url, token, body, headers));
      return JSON.parse(result.content[0].text);
    }
    return { team, ann, transport, headers, heartbeat };
  }

  test("works on any instance, and for its own user only", async () => {
    const { team, ann, headers, heartbeat } = await registered();
    const ben = await team.user("ben");
    expect(await heartbeat(ben.token)).toMatchObject({ error: notRegistered });
    await fetch(`${broker.url}/mcp`, {
      method: "DELETE",
      headers: { ...headers, authorization: `Bearer ${ben.token}` },
    });
    expect(await heartbeat(ann.token, 1)).toMatchObject({ status: "idle" });
  });

  test("ends on DELETE, which leaves its agent registered", async () => {
    const { ann, transport, heartbeat } = await registered();
    await transport.terminateSession();
    expect(await heartbeat(ann.token)).toMatchObject({ error: notRegistered });
    expect((await ann.call("list_peers")).peers).toMatchObject([{ name: "alice" }]);
  });
});
