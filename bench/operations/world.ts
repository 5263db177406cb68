import type { Client, Surface } from "../harness/client.ts";
import { content } from "../harness/contenders.ts";
import { type Size, seed, startRoomyBroker } from "../harness/large.ts";
import type { Stage } from "../harness/stage.ts";

/** Who makes a call: one of two agents of the user `probe`, that user with no agent, or an admin. */
type Who = "me" | "peer" | "user" | "admin";

export interface World {
  /** An untimed call over REST, to prepare for a timed one. */
  // biome-ignore lint/suspicious/noExplicitAny: results of every shape pass through, and a wrong guess fails the run
  call(who: Who, operation: string, args?: object): Promise<any>;
  connect(token: string): Promise<Client>;
  clientOf(who: Who, surface: Surface): Client;
}

/** One way to call an operation. Its key is the operation's name, and then a space and what is special about it. */
export interface Case {
  by?: Who;
  /** Prepares for the call, and gives its arguments. `n` never repeats. */
  args?(world: World, n: number): object | Promise<object>;
  /** Puts things back. */
  // biome-ignore lint/suspicious/noExplicitAny: as above
  after?(world: World, result: any): Promise<unknown>;
  /** It reads the whole history, so it is timed a few times and against a second. */
  scans?: true;
}

export const surfaces = ["mcp-2026", "rest"] as const;

/** More than a page. */
const PAST = 60;

/** A workspace of a size, in which what the probe's calls ask for is the oldest, and so the hardest to find. */
export async function openWorld(stage: Stage, size: Size): Promise<World> {
  const broker = await startRoomyBroker(stage);
  const admin = await broker.connect(broker.adminToken, "rest");
  const { token } = await admin.call<{ token: string }>("create_token", { user: "probe" });
  const clients = new Map<string, Client>();
  for (const surface of surfaces) {
    clients.set(`me ${surface}`, await broker.connect(token, surface, { as: "probe-a" }));
    clients.set(`peer ${surface}`, await broker.connect(token, surface, { as: "probe-b" }));
    clients.set(`user ${surface}`, await broker.connect(token, surface));
    clients.set(`admin ${surface}`, await broker.connect(broker.adminToken, surface));
  }
  const clientOf = (who: Who, surface: Surface) => clients.get(`${who} ${surface}`) as Client;
  const call: World["call"] = (who, operation, args) => clientOf(who, "rest").call(operation, args);

  for (const name of ["probe-a", "probe-b", "probe-c"]) await call("user", "register", { name, role: "probe" });
  await call("peer", "create_channel", { name: "#probe" });
  await call("me", "set_state", { key: "probe", value: content });
  for (let n = 0; n < PAST; n++) {
    await call("me", "send_message", { to: "probe-b", content, reply_to: n > 0 ? 1 : undefined });
    await call("me", "send_message", { to: "#probe", content });
    await call("peer", "create_task", { title: "An old task", assignee: "role:archivist" });
  }
  await seed(broker, size);
  return { call, clientOf, connect: (other) => broker.connect(other, "rest") };
}
