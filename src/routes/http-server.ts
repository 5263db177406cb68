import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { StartupError } from "../core/errors.ts";
import { limits } from "../core/limits.ts";

/** Longer than the idle limit of common proxies, so that they never reuse a connection as it closes. */
const KEEP_ALIVE_MS = 75_000;
const DRAIN_MS = 20_000;

/** Closes connections whose reader took nothing between two looks. One timer does for all, so a call pays nothing. */
export function watchReaders(sockets: Set<Socket>, everyMs = limits.stalledReaderSeconds * 1000) {
  let behind = new Map<Socket, number>();
  return setInterval(() => {
    const before = behind;
    behind = new Map();
    for (const socket of sockets) {
      if (socket.writableLength === 0) continue;
      const taken = socket.bytesWritten - socket.writableLength;
      if (before.get(socket) === taken) socket.destroy();
      else behind.set(socket, taken);
    }
  }, everyMs);
}

export async function listen(host: string, port: number) {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: limits.requestSeconds * 1000 });
  server.maxConnections = limits.connections;
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  await once(server.listen({ host, port, backlog: 4096 }), "listening").catch(({ code }) => {
    throw new StartupError(
      code === "EADDRINUSE"
        ? `Port ${port} is in use, perhaps by another broker. Stop that program, or set PORT to another.`
        : `Cannot listen on ${host}, port ${port} (${code}). Check BROKER_HOST and PORT.`,
    );
  });
  const watching = watchReaders(sockets);
  return {
    server,
    port: (server.address() as AddressInfo).port,
    /** Takes no new connection, and closes each open one as soon as its request is answered. */
    async drain() {
      const closeIdle = setInterval(() => {
        server.closeIdleConnections();
        // Node does not count a connection as idle before its first request, and `fetch` opens such spares.
        for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
      }, 20);
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      server.prependListener("request", (_request, response) => response.setHeader("connection", "close"));
      await once(server.close(), "close");
      clearInterval(watching);
      clearInterval(closeIdle);
      clearTimeout(deadline);
    },
  };
}
