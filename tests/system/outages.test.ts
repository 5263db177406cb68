import { expect, test } from "vitest";
import { brokerBehindProxy, soon, startWebhook } from "../hosting/faulty.ts";
import { HOUR } from "../support/harness.ts";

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

test.each(["cut", "stall"])(
  "a %s longer than BROKER_STALE_AFTER releases only a silent agent's task",
  async (fault) => {
    const { broker, proxy } = await brokerBehindProxy({ instances: 2 });
    const [live, gone] = [await broker.admin.agent("live"), await broker.admin.agent("gone")];
    for (const agent of [live, gone]) {
      await agent.call("create_task", { title: agent.name });
      await agent.call("claim_task");
    }
    const isOpen = () => broker.servers.map((server) => server.broker.db.breaker.open);
    const statuses = async () => (await broker.admin.call("list_tasks")).tasks.map(({ status }) => status);

    proxy[fault](undefined, { lasting: true });
    await soon(isOpen).toEqual([true, true]);
    broker.skip(2 * HOUR);
    expect((await live.fail("heartbeat")).code).toBe("unavailable");
    proxy.heal();
    await soon(isOpen).toEqual([false, false]);
    await soon(() => broker.servers.every((server) => server.broker.listener.connected)).toBe(true);
    await broker.advance(0);
    expect(await statuses()).toEqual(["in_progress", "in_progress"]);

    await broker.advance(HOUR / 2);
    await live.call("heartbeat");
    await broker.advance(HOUR * 0.6);
    expect(await statuses()).toEqual(["in_progress", "pending"]);
  },
);
