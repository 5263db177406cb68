import { expect, test } from "vitest";
import { brokerBehindProxy, soon, startWebhook } from "../hosting/faulty.ts";

test("two instances tell the webhook of an outage once as it happens, and store it once when it is over", async () => {
  const hook = await startWebhook();
  const { broker, proxy } = await brokerBehindProxy({ instances: 2, env: { BROKER_ALERT_WEBHOOK: hook.url } });
  const instances = broker.servers.map((server) => server.broker);
  await soon(() => instances.filter(({ listener }) => listener.herald).length).toBe(1);

  proxy.cut(undefined, { lasting: true });
  await soon(() => instances.every(({ db }) => db.breaker.open)).toBe(true);
  await soon(() => {
    broker.skip(200);
    return hook.taken.length;
  }).toBe(1);
  proxy.heal();
  await soon(() => hook.taken.length).toBe(2);
  await broker.advance(0);

  expect(hook.taken.map(({ kind }) => kind)).toEqual(["database_down", "database_back"]);
  expect((await broker.admin.call("list_alerts")).alerts).toMatchObject([{ kind: "database_back" }]);
});

test("without its listener an instance still ends waits, and one alert says so", async () => {
  const { broker, proxy, ready } = await brokerBehindProxy({ instances: 2 });
  const [ann, bob] = [await broker.admin.agent("ann"), await broker.admin.on(1).agent("bob")];
  const waiting = bob.call("poll_messages", { wait: 25 });
  await broker.untilOpen(1, 1);
  proxy.cut(["listener"], { lasting: true });
  for (const instance of [0, 1]) await soon(() => ready(instance)).toMatchObject({ database: true, listener: false });

  await ann.call("send_message", { to: "bob", content: "hello" });
  expect((await waiting).messages).toHaveLength(1);
  await broker.advance(0);
  await broker.advance(6000);
  expect((await broker.admin.call("list_alerts")).alerts).toMatchObject([{ kind: "listener_down" }]);
});
