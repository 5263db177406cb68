import { join } from "node:path";
import { readMigrationFiles } from "drizzle-orm/migrator";
import postgres from "postgres";
import { StartupError } from "../core/errors.ts";
import { packageRoot } from "../core/package-root.ts";
import { takeLock } from "./locks.ts";
import { only } from "./pool.ts";

/**
 * Brings the schema up to date in one transaction, under a lock, so that instances may start together. Drizzle's own
 * migrator takes no lock and goes by timestamps, which can skip a migration; this one goes by position.
 */
export async function migrate(url: string, migrationsFolder = join(packageRoot, "migrations")): Promise<void> {
  const known = readMigrationFiles({ migrationsFolder });
  const sql = postgres(url, { max: 1, connect_timeout: 10, prepare: false, onnotice: () => {} });
  try {
    await sql.begin(async (tx) => {
      const { encoding } = only(await tx`select current_setting('server_encoding') as encoding`);
      if (encoding !== "UTF8") throw new StartupError(`The database's encoding is ${encoding}. Create it as UTF8.`);

      await takeLock(tx, "migration", 0);
      await tx`create table if not exists schema_migrations (version int primary key, applied_at timestamptz not null)`;
      const { applied } = only(await tx`select count(*)::int as applied from schema_migrations`);
      if (applied > known.length) {
        throw new StartupError(
          `The database has schema version ${applied}, newer than this release's ${known.length}. Upgrade agent-broker.`,
        );
      }
      for (const [index, migration] of known.entries()) {
        if (index < applied) continue;
        for (const statement of migration.sql) await tx.unsafe(statement);
        await tx`insert into schema_migrations values (${index + 1}, now())`;
      }
    });
  } catch (error) {
    if (!(error instanceof postgres.PostgresError)) throw error;
    throw new StartupError(
      `Cannot set up the tables: ${error.message}. The broker needs a database that its user owns.`,
    );
  } finally {
    await sql.end({ timeout: 1 });
  }
}
