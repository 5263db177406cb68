import { open, rename, rm } from "node:fs/promises";
import { resolve } from "node:path";
import { type Common, show } from "../clients/cli/terminal.ts";
import { readConfig } from "../core/config.ts";
import { StartupError } from "../core/errors.ts";
import { inspect, runTool } from "../db/dump.ts";
import { openDatabase } from "./database.ts";

/** Writes one consistent snapshot while the broker runs. An earlier backup is replaced only by a whole new one. */
export async function backup(file: string, options: Common) {
  const config = readConfig(process.env);
  const database = await openDatabase(config);
  const url = config.databaseDirectUrl ?? database.url;
  const draft = `${resolve(file)}.${process.pid}.partial`;
  try {
    const { major, tables } = await inspect(url);
    if (!tables.includes("schema_migrations")) {
      throw new StartupError("No broker has used this database. Use the DATABASE_URL that the server uses.");
    }
    await (await open(draft, "wx", 0o600)).close();
    await runTool("pg_dump", major, ["--format=custom", "--file", draft], url);
    await rename(draft, file);
    await show(
      options,
      { file },
      () => `Backed up to ${file}. It holds every message and the key that signs tokens, so keep it private.`,
    );
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    throw syscall === "open" || syscall === "rename" ? new StartupError(`Cannot write ${file} (${code}).`) : error;
  } finally {
    await rm(draft).catch(() => {});
    await database.close();
  }
}
