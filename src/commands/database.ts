import { existsSync } from "node:fs";
import { resolve } from "node:path";
import postgres from "postgres";
import type { Config } from "../core/config.ts";
import { StartupError } from "../core/errors.ts";
import { expandHome } from "../core/paths.ts";
import { clusterDirIn, defaultDataDir } from "../db/private-cluster/folders.ts";
import { openPrivateCluster } from "../db/private-cluster/index.ts";

export const dataDirOf = ({ dataDir }: Config) => (dataDir ? resolve(expandHome(dataDir)) : defaultDataDir());

/**
 * The database that the settings name: DATABASE_URL's, or else the private one, which runs until `close`.
 * Without `create`, a private database that does not exist yet is an error, as it means a setting was forgotten.
 */
export async function openDatabase(config: Config, { create = false } = {}) {
  if (config.databaseUrl) {
    await checkConnects("DATABASE_URL", config.databaseUrl);
    if (config.databaseDirectUrl) await checkConnects("DATABASE_DIRECT_URL", config.databaseDirectUrl);
    return { url: config.databaseUrl, close: async () => {} };
  }
  if (config.databaseDirectUrl) {
    throw new StartupError("Bad setting DATABASE_DIRECT_URL: it works only together with DATABASE_URL");
  }
  const dataDir = dataDirOf(config);
  if (!create && !existsSync(clusterDirIn(dataDir))) {
    throw new StartupError(
      `There is no database in ${dataDir}. Use the DATABASE_URL or BROKER_DATA_DIR that the server uses, ` +
        'as the same user, or run "agent-broker serve" first.',
    );
  }
  return openPrivateCluster(dataDir, { onRestartFailed: (error) => console.error(String(error)) });
}

/** Tries a URL once, so that a wrong one is reported under its setting's name. The driver's reasons hold no password. */
async function checkConnects(setting: string, url: string) {
  // A bare "/" or "?" ends the password early, and its first part would be looked up, and shown, as a host's name.
  if (/:\/\/.*[/?].*@/.test(url)) {
    throw new StartupError(
      `Bad setting ${setting}: in its password and options, write / as %2F, ? as %3F and @ as %40`,
    );
  }
  try {
    const sql = postgres(url, { max: 1, connect_timeout: 10, prepare: false, fetch_types: false });
    await sql`select 1`.finally(() => sql.end({ timeout: 0 }));
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new StartupError(`Cannot connect to the database in ${setting}: ${message || code}`);
  }
}
