import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, inject, onTestFinished } from "vitest";
import { startProxy } from "../../chaos/proxy.ts";
import { createDatabase } from "../support/database.ts";
import { startBroker } from "../support/harness.ts";

export const soon = (read) => expect.poll(read, { interval: 20, timeout: 20_000 });

/** Servers that reach their database through a proxy that can fail. */
export async function brokerBehindProxy(options = {}) {
  const proxy = await startProxy(inject("postgresAddress"));
  onTestFinished(proxy.close);
  const { url } = await createDatabase();
  const broker = await startBroker({ ...options, databaseUrl: proxy.urlOf(url) });
  onTestFinished(proxy.heal);
  const ready = async (instance = 0) => (await fetch(`${broker.servers[instance].url}/readyz`)).json();
  return { broker, proxy, ready, directUrl: url };
}

/** A webhook that answers with `status`, and keeps what it was sent. */
export async function startWebhook() {
  const hook = { status: 200, taken: [], refused: [], url: "" };
  const server = createServer(async (request, response) => {
    (hook.status === 200 ? hook.taken : hook.refused).push(await json(request).catch(() => request.method));
    response.writeHead(hook.status, { location: "/moved" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  hook.url = `http://127.0.0.1:${server.address().port}/secret-path`;
  return hook;
}
