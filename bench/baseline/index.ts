import { createHash, randomUUID } from "node:crypto";
import { openClient } from "../harness/client.ts";
import type { Stage } from "../harness/stage.ts";

/** The conventional server, on an empty database of the same Postgres. It has `send_message` and `poll_messages`. */
export async function startBaseline(stage: Stage) {
  const { url: databaseUrl, sql } = await stage.createDatabase();
  await sql.file("bench/baseline/schema.sql");
  const server = await stage.startServer(["--import", "tsx", "bench/baseline/server.ts"], {
    DATABASE_URL: databaseUrl,
  });

  async function agent(name: string) {
    const token = randomUUID();
    await sql`
      with agent as (insert into agents (name) values (${name}) returning id)
      insert into tokens select ${createHash("sha256").update(token).digest("hex")}, id from agent`;
    const client = await openClient(server.url, token, "mcp-2025");
    stage.defer(client.close);
    return { name, token, ...client };
  }

  async function storedMessages(): Promise<number> {
    const [row] = await sql`select count(*)::int from messages`;
    return row?.count;
  }

  return { ...server, agent, storedMessages };
}
