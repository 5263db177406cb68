import { expect, test } from "vitest";
import { operations } from "../../src/features/index.ts";
import { openEvents } from "../support/events.ts";
import { useBroker } from "../support/harness.ts";

const broker = useBroker({ instances: 2 });

test("the event stream tells each user of the messages they may read, from any instance", async () => {
  const team = await broker.workspace();
  const [ann, ben, cat] = await Promise.all(["ann", "ben", "cat"].map((name) => team.user(name)));
  const stranger = (await broker.workspace()).admin;
  const [bens, cats, strangers] = await Promise.all(
    [ben, cat, stranger].map(({ token }) => openEvents(broker.servers[1].url, token)),
  );
  await ann.call("create_token");
  await ann.as("me").call("send_message", { to: "user:ben", content: "private" });
  await ann.as("me").call("send_message", { to: "all", content: "public" });
  await stranger.as("me").call("send_message", { to: "all", content: "elsewhere" });

  const message = (id) => ({ kind: "message", id });
  await expect.poll(() => bens.events).toEqual([message(1), message(2)]);
  await expect.poll(() => cats.events).toEqual([message(2)]);
  await expect.poll(() => strangers.events).toEqual([message(1)]);
});

test("a request from another origin is refused", async () => {
  const from = async (origin) => (await broker.admin.raw("whoami", {}, { headers: { origin } })).status;
  expect([await from("https://example.com"), await from("null"), await from(broker.url)]).toEqual([403, 403, 200]);
});

test("OpenAPI describes every operation", async () => {
  const { paths } = await (await fetch(`${broker.url}/api/v1/openapi.json`)).json();
  expect(Object.keys(paths)).toEqual(expect.arrayContaining(operations.map(({ name }) => `/api/v1/${name}`)));
  expect(paths["/api/v1/send_message"].post.requestBody.content["application/json"].schema.required).toEqual([
    "content",
  ]);
});

test("health checks need no token", async () => {
  expect((await fetch(`${broker.url}/healthz`)).status).toBe(200);
  expect(await (await fetch(`${broker.url}/readyz`)).json()).toMatchObject({
    ok: true,
    database: true,
    listener: true,
  });
});

test("stopping answers open waits and ends streams", async () => {
  const { admin } = await broker.workspace();
  const waiting = admin.as("me").call("poll_messages", { wait: 40 });
  const stream = await openEvents(broker.url, admin.token);
  await broker.untilOpen(2);
  await broker.restart();
  expect((await waiting).messages).toEqual([]);
  await stream.ended;
});

test.each(["/mcp/", "//mcp", "/mcp/mcp"])("%s, as people type it, leads to the MCP endpoint", async (path) => {
  const response = await fetch(broker.url + path, {
    method: "POST",
    headers: { authorization: `Bearer ${broker.admin.token}`, "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
  });
  expect(await response.json()).toMatchObject({ id: 1, result: {} });
});
