import { randomUUID } from "node:crypto";
import { type Client, openClient, type Surface } from "./client.ts";
import type { Stage } from "./stage.ts";

export type BenchBroker = Awaited<ReturnType<typeof startBroker>>;

/** The built broker on an empty database, with its default settings but for the rate limit and those given. */
export async function startBroker(stage: Stage, settings: Record<string, string> = {}) {
  const database = await stage.createDatabase();
  const adminToken: string = randomUUID();

  /** Another process on the same database. */
  const startInstance = (more: Record<string, string> = {}, program = ["dist/main.js", "serve"]) =>
    stage.startServer(program, {
      DATABASE_URL: database.url,
      BROKER_ADMIN_TOKEN: adminToken,
      BROKER_RATE_LIMIT: "0",
      ...settings,
      ...more,
    });
  const first = await startInstance();

  async function connect(token: string, surface: Surface, { url = first.url, as = "" } = {}): Promise<Client> {
    const client = await openClient(url, token, surface, as);
    stage.defer(client.close);
    return client;
  }

  /** A registered agent with a user, a token and a connection of its own. `admin` picks another workspace. */
  async function agent(name: string, surface: Surface, { url = first.url, role = "peer", admin = adminToken } = {}) {
    const asAdmin = await connect(admin, "rest");
    const { token } = await asAdmin.call<{ token: string }>("create_token", { user: name });
    asAdmin.close();
    const client = await connect(token, surface, { url });
    // Where no session names the caller, it passes the handle that it was given, as a model does.
    const { as } = await client.call<{ as?: string }>("register", { name, role });
    const call: Client["call"] = as ? (operation, args) => client.call(operation, { as, ...args }) : client.call;
    return { name, token, call, close: client.close };
  }

  async function storedMessages(): Promise<number> {
    const [row] = await database.sql`select count(*)::int from messages`;
    return row?.count;
  }

  return { ...first, database, adminToken, startInstance, connect, agent, storedMessages };
}
