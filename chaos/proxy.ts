import { once } from "node:events";
import { type AddressInfo, connect, createServer, type NetConnectOpts, type Socket } from "node:net";

/** Which of an instance's connections to Postgres a fault strikes. */
export type Kind = "listener" | "query";
const both: Kind[] = ["listener", "query"];

/** The Sync message, with which a client ends a pipeline. */
const SYNC_BYTES = 5;

/** Two sockets joined. While it is silent nothing passes, not even a close: all of it arrives late, on `resume`. */
function join(kind: Kind, client: Socket, server: Socket) {
  let withheld: (() => void)[] | undefined;
  const pass = (step: () => void) => (withheld ? void withheld.push(step) : step());
  const cut = () => void [client, server].map((socket) => socket.destroy());
  server.on("data", (chunk) => pass(() => client.write(chunk)));
  server.on("close", () => pass(() => client.end())).on("error", () => {});
  client.on("close", () => pass(() => server.end()));
  return {
    kind,
    cut,
    send: (chunk: Buffer) => pass(() => server.write(chunk)),
    stall() {
      withheld ??= [];
    },
    resume() {
      const steps = withheld ?? [];
      withheld = undefined;
      for (const step of steps) step();
    },
  };
}

/** A TCP proxy in front of Postgres, which fails as networks do. */
export async function startProxy(target: NetConnectOpts) {
  const links = new Set<ReturnType<typeof join>>();
  const barred = new Map<Kind, "cut" | "stall">();
  let trap: { text: string; sprung(): void } | undefined;

  const listener = createServer({ noDelay: true }, (client) => {
    client.on("error", () => {});
    client.once("data", (startup) => {
      const server = connect({ ...target, noDelay: true });
      const link = join(startup.includes("agent-broker listener") ? "listener" : "query", client, server);
      links.add(link);
      server.on("close", () => (client.closed ? links.delete(link) : client.on("close", () => links.delete(link))));
      const fault = barred.get(link.kind);
      if (fault) link[fault]();
      link.send(startup);
      client.on("data", (chunk) => {
        if (!trap || !chunk.includes(trap.text)) return link.send(chunk);
        link.send(chunk.subarray(0, -SYNC_BYTES));
        link.stall();
        link.send(chunk.subarray(-SYNC_BYTES));
        trap.sprung();
        trap = undefined;
      });
    });
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = listener.address() as AddressInfo;

  /** Strikes the connections that are open and, with `lasting`, those made from now on. */
  const strike =
    (fault: "cut" | "stall") =>
    (kinds = both, { lasting = false } = {}) => {
      for (const link of links) if (kinds.includes(link.kind)) link[fault]();
      if (lasting) for (const kind of kinds) barred.set(kind, fault);
    };

  return {
    /** A database's URL, through the proxy. */
    urlOf: (url: string) => url.replace(/(?<=@|\/\/)[^@/]*(?=\/[^/]*$)/, `127.0.0.1:${port}`),
    cut: strike("cut"),
    stall: strike("stall"),
    /** Stalls the next pipeline that holds `text` just before its end, when Postgres has run it and holds its locks. */
    stallInside: (text: string) =>
      new Promise<void>((sprung) => {
        trap = { text, sprung };
      }),
    /** Lets new connections through again, and leaves the silent ones silent. */
    reopen: () => barred.clear(),
    heal() {
      barred.clear();
      trap = undefined;
      for (const link of links) link.resume();
    },
    async close() {
      barred.set("listener", "cut").set("query", "cut");
      for (const link of links) link.cut();
      listener.close();
    },
  };
}
