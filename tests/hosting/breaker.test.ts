import { expect, test } from "vitest";
import { connectMcp, eras } from "../support/mcp-clients.ts";
import { brokerBehindProxy, soon } from "./faulty.ts";

test("while Postgres is away calls fail at once and say when to retry, and service returns by itself", async () => {
  const { broker, proxy, ready } = await brokerBehindProxy();
  const clients = await Promise.all(eras.map((era) => connectMcp(era, broker.url, broker.admin.token)));
  proxy.cut(undefined, { lasting: true });
  await soon(() => broker.servers[0].broker.db.breaker.open).toBe(true);

  const refusal = { code: "unavailable", message: expect.stringContaining("did nothing"), retry_after_seconds: 1 };
  const { status, headers, body } = await broker.admin.raw("whoami");
  expect([status, headers.get("retry-after"), body.error]).toEqual([503, "1", refusal]);
  for (const client of clients) await expect(client.call("list_peers")).rejects.toMatchObject(refusal);
  expect(await ready()).toEqual({ ok: false, database: false, listener: false });
  expect((await fetch(`${broker.url}/healthz`)).status).toBe(200);

  proxy.heal();
  await soon(ready).toMatchObject({ ok: true });
  await soon(async () => (await broker.admin.raw("whoami")).status).toBe(200);
  for (const client of clients) expect(await client.call("list_peers")).toMatchObject({ peers: [] });
});
