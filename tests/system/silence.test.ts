import { expect, test } from "vitest";
import { brokerBehindProxy, soon } from "../hosting/faulty.ts";
import { startBroker } from "../support/harness.ts";

/** Two instances, of which only the first is behind the proxy. */
async function start() {
  const { broker, proxy, ready, directUrl } = await brokerBehindProxy();
  const healthy = await startBroker({ databaseUrl: directUrl });
  const [ann, bob] = [await broker.admin.agent("ann"), await healthy.admin.agent("bob")];
  const contents = async () => (await bob.call("get_history")).messages.map(({ content }) => content);
  return { broker, proxy, ready, ann, bob, contents };
}

test("a listener that goes silent is replaced, and the wait that it left asleep ends", async () => {
  const { broker, proxy, ready, ann, bob } = await start();
  const waiting = ann.call("poll_messages", { wait: 50 });
  await broker.untilOpen(1);
  proxy.stall(["listener"]);
  await bob.call("send_message", { to: "ann", content: "unannounced" });

  expect((await waiting).messages).toMatchObject([{ content: "unannounced" }]);
  // So the listener's own probe woke it, and not the slower backstop.
  expect(broker.logs.join()).toContain("the listener lost its connection");
  await soon(ready).toMatchObject({ ok: true });
});

test("a send whose connection goes silent holding the lock blocks no one for long, and is stored once", async () => {
  const { proxy, ann, bob, contents } = await start();
  const letter = { to: "bob", content: "stalled", idempotency_key: "once" };
  await ann.call("send_message", { ...letter, content: "first", idempotency_key: "other" });
  const stalled = proxy.stallInside("stalled");
  const failing = ann.fail("send_message", letter);
  await stalled;

  const queued = ann.call("send_message", { to: "bob", content: "same instance" });
  await bob.call("send_message", { to: "ann", content: "other instance" });
  expect((await failing).code).toBe("unavailable");
  await queued;
  await ann.call("send_message", letter);
  proxy.heal();
  expect(await contents()).toEqual(["first", "other instance", "same instance", "stalled"]);
}, 25_000);

test("when every connection goes silent the breaker opens, and closes though none of them comes back", async () => {
  const { broker, proxy, ann, contents } = await start();
  proxy.stall(undefined, { lasting: true });
  const letter = { to: "bob", content: "in the end", idempotency_key: "once" };
  expect((await ann.fail("send_message", letter)).code).toBe("unavailable");
  await soon(() => broker.servers[0].broker.db.breaker.open).toBe(true);

  proxy.reopen();
  await soon(async () => (await ann.raw("send_message", letter)).status).toBe(200);
  proxy.heal();
  expect(await contents()).toEqual(["in the end"]);
}, 30_000);
