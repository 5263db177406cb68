import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Stage } from "./stage.ts";

interface Options {
  /** Added to each round trip. Timers are coarse, so the real delay is somewhat longer. */
  delayMs?: number;
  /** Sees what clients send. */
  onRequest?(chunk: Buffer): void;
}

/** The same stage, but its servers reach Postgres through a proxy in this process. */
export async function behindProxy(stage: Stage, { delayMs = 0, onRequest }: Options): Promise<Stage> {
  const sockets = new Set<Socket>();
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect(stage.postgresSocket);
    client.on("data", (chunk: Buffer) => {
      onRequest?.(chunk);
      if (delayMs > 0) setTimeout(() => server.write(chunk), delayMs);
      else server.write(chunk);
    });
    server.pipe(client);
    client.on("close", () => server.destroy());
    for (const socket of [client, server]) sockets.add(socket.on("error", () => client.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  stage.defer(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });

  const host = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  return {
    ...stage,
    async createDatabase() {
      const { url, sql } = await stage.createDatabase();
      return { url: Object.assign(new URL(url), { host }).href, sql };
    },
  };
}
