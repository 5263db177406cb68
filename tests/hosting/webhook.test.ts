import { expect, test } from "vitest";
import { readConfig } from "../../src/core/config.ts";
import { transaction } from "../../src/db/transaction.ts";
import { raiseAlert } from "../../src/features/oversight/alerts.ts";
import { DAY, MINUTE, startBroker } from "../support/harness.ts";
import { soon, startWebhook } from "./faulty.ts";

async function start() {
  const hook = await startWebhook();
  const broker = await startBroker({ instances: 2, env: { BROKER_ALERT_WEBHOOK: hook.url } });
  const [{ id: workspaceId }] = await broker.sql`select id from workspaces`;
  const raise = (text) =>
    transaction(broker.servers[0].broker.db, (tx) =>
      raiseAlert(tx, { workspaceId, at: broker.clock.now(), kind: "test", text }),
    );
  return { hook, broker, raise };
}

test("each alert reaches the webhook once, whichever instances try", async () => {
  const { hook, broker, raise } = await start();
  const texts = Array.from({ length: 20 }, (_, n) => `Alert ${n}.`);
  await Promise.all(texts.map(raise));
  await Promise.all(broker.servers.map((server) => server.runChores()));
  await soon(() => hook.taken.length).toBe(20);
  await broker.advance(60 * MINUTE);
  expect(hook.taken.map(({ text }) => text).sort()).toEqual(texts.map((t) => `Agent Broker (default): ${t}`).sort());
});

test("a refused or redirected alert is tried again, for a day", async () => {
  const { hook, broker, raise } = await start();
  hook.status = 500;
  await raise("Kept.");
  await broker.advance(0);
  expect(hook.refused).toHaveLength(1);
  hook.status = 302;
  await broker.advance(MINUTE);
  expect(hook.refused).toMatchObject([{ id: 1 }, { id: 1 }]);
  hook.status = 200;
  await broker.advance(MINUTE);
  expect(hook.taken).toMatchObject([{ id: 1, kind: "test", workspace: "default" }]);

  hook.status = 500;
  await raise("Given up.");
  await broker.advance(0);
  broker.skip(DAY);
  hook.status = 200;
  await broker.advance(0);
  expect(hook.taken).toHaveLength(1);
  expect(broker.logs.join()).not.toContain("secret-path");
});

test("a webhook URL that fetch would refuse is refused at the start", () => {
  expect(() => readConfig({ BROKER_ALERT_WEBHOOK: "https://ann:secret@127.0.0.1/" })).toThrow("no user or password");
});
