import { type Common, show } from "../clients/cli/terminal.ts";
import { createBus } from "../core/bus.ts";
import { readConfig } from "../core/config.ts";
import { migrate } from "../db/migrate.ts";
import { openDb } from "../db/pool.ts";
import { issueLocalToken } from "../features/auth/bootstrap.ts";
import { openDatabase } from "./database.ts";

/** Prints a new admin token and nothing else, so that a script can capture it. */
export async function adminToken(options: Common) {
  const config = readConfig(process.env);
  const database = await openDatabase(config);
  const url = config.databaseDirectUrl ?? database.url;
  const db = openDb(url, createBus());
  try {
    await migrate(url);
    const token = await issueLocalToken(db, { scope: "admin", label: "admin-token" });
    await show(options, { token }, () => token);
  } finally {
    await db.close();
    await database.close();
  }
}
