import type { BenchBroker } from "./broker.ts";
import type { Client, Surface } from "./client.ts";

/** Many agents, `crowd-0`, ..., each on a connection of its own. A hundred share a user and a token. */
export async function gatherCrowd(broker: BenchBroker, count: number, surface: Surface): Promise<Client[]> {
  const admin = await broker.connect(broker.adminToken, "rest");
  const crowd: Client[] = [];
  for (let first = 0; first < count; first += 100) {
    const { token } = await admin.call<{ token: string }>("create_token", { user: `owner-${first}` });
    const owner = await broker.connect(token, "rest");
    for (let n = first; n < Math.min(first + 100, count); n++) {
      await owner.call("register", { name: `crowd-${n}` });
      crowd.push(await broker.connect(token, surface, { as: `crowd-${n}` }));
    }
  }
  return crowd;
}
