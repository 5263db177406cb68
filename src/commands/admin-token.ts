import { createBus } from "../core/bus.ts";
import { readConfig } from "../core/config.ts";
import { migrate } from "../db/migrate.ts";
import { openDb } from "../db/pool.ts";
import { issueLocalToken } from "../features/auth/bootstrap.ts";
import { openDatabase } from "./database.ts";

/** Prints a new admin token and nothing else, so that a script can capture it. */
export async function adminToken() {
  const config = readConfig(process.env);
  const database = await openDatabase(config);
  const db = openDb(database.url, createBus());
  try {
    await migrate(config.databaseDirectUrl ?? database.url);
    console.log(await issueLocalToken(db, { scope: "admin", label: "admin-token" }));
  } finally {
    await db.sql.end({ timeout: 5 });
    await database.close();
  }
}
