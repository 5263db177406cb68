import { readConfig } from "../core/config.ts";
import { startServer } from "../server.ts";
import { dataDirOf, openDatabase } from "./database.ts";
import { grantLocalAccess } from "./local-access.ts";
import { stopRequested } from "./signals.ts";
import { tuneHeap } from "./tune-heap.ts";

/** Runs the broker until a signal asks it to stop. */
export async function serve(options: { runner?: boolean }) {
  const config = readConfig(process.env);
  const stop = stopRequested();
  const database = await openDatabase(config, { create: true });
  try {
    const server = await startServer({ ...config, databaseUrl: database.url });
    tuneHeap(server.http);
    try {
      const mcpUrl = `${server.broker.url}/mcp`;
      const advice = config.databaseUrl
        ? `For a token, ${config.adminToken ? "use BROKER_ADMIN_TOKEN" : 'run "agent-broker admin-token"'}.`
        : await grantLocalAccess(server, dataDirOf(config), mcpUrl);
      const runner =
        options.runner &&
        (await (
          await import("./built-in-runner.ts")
        ).startBuiltInRunner(server, config.databaseUrl ?? dataDirOf(config), stop));
      console.log(`Agent Broker is serving ${mcpUrl}\n${advice}`);
      await stop;
      // The server outlasts the runner, which reports the children it stops.
      if (runner) await runner.ended;
    } finally {
      await server.stop();
    }
  } finally {
    await database.close();
  }
}
