import { readConfig } from "../core/config.ts";
import { startServer } from "../server.ts";
import { dataDirOf, openDatabase } from "./database.ts";
import { grantLocalAccess } from "./local-access.ts";
import { stopRequested } from "./signals.ts";

/** Runs the broker until a signal asks it to stop. */
export async function serve() {
  const config = readConfig(process.env);
  const stop = stopRequested();
  const database = await openDatabase(config, { create: true });
  try {
    const server = await startServer({ ...config, databaseUrl: database.url });
    try {
      const mcpUrl = `${server.broker.url}/mcp`;
      const advice = config.databaseUrl
        ? `For a token, ${config.adminToken ? "use BROKER_ADMIN_TOKEN" : 'run "agent-broker admin-token"'}.`
        : await grantLocalAccess(server, dataDirOf(config), mcpUrl);
      console.log(`Agent Broker is serving ${mcpUrl}\n${advice}`);
      await stop;
    } finally {
      await server.stop();
    }
  } finally {
    await database.close();
  }
}
