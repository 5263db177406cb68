import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Common, show } from "../clients/cli/terminal.ts";
import { createBus } from "../core/bus.ts";
import { readConfig } from "../core/config.ts";
import { StartupError } from "../core/errors.ts";
import { inspect, runTool } from "../db/dump.ts";
import { migrate } from "../db/migrate.ts";
import { openDb } from "../db/pool.ts";
import { openDatabase } from "./database.ts";

/** Fills an empty database from a backup, in one transaction: a damaged file leaves it empty. */
export async function restore(file: string, options: Common) {
  const config = readConfig(process.env);
  const path = resolve(file);
  if (!existsSync(path)) throw new StartupError(`There is no file ${path}.`);
  const database = await openDatabase(config, { create: true });
  const url = config.databaseDirectUrl ?? database.url;
  const db = openDb(url, createBus());
  try {
    const { major, filled } = await inspect(url);
    const data = filled.filter((table) => table !== "schema_migrations");
    if (data.length > 0) {
      throw new StartupError(
        `This database already holds data (${data.slice(0, 4).join(", ")}), so nothing was restored. ` +
          `Point ${config.databaseUrl ? "DATABASE_URL at a new, empty database" : "BROKER_DATA_DIR at a new folder"}, ` +
          "and restore before the broker first starts there.",
      );
    }
    if (!/ TABLE \S+ schema_migrations /.test(await runTool("pg_restore", major, ["--list", path]))) {
      throw new StartupError(`${file} is not a backup of a broker.`);
    }
    const flags = ["--single-transaction", "--clean", "--if-exists", "--no-owner", "--no-privileges"];
    await runTool("pg_restore", major, [...flags, path], url);
    await migrate(url);
    // A backup holds no statistics, and the first plans are kept.
    await db.patient.sql`analyze`;
    await show(options, { file }, () => `Restored ${file}. Its tokens work as they did when it was made.`);
  } finally {
    await db.close();
    await database.close();
  }
}
