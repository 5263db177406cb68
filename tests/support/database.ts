import { randomBytes } from "node:crypto";
import postgres from "postgres";
import { inject } from "vitest";
import { migrate } from "../../src/db/migrate.ts";

const TEMPLATE = `broker_template_${process.ppid}`;

function urlOf(database: string) {
  const url = new URL(inject("postgresUrl"));
  url.pathname = `/${database}`;
  return url.href;
}

async function asSuperuser(work: (sql: postgres.Sql) => Promise<unknown>) {
  const sql = postgres(inject("postgresUrl"), { max: 1, onnotice: () => {} });
  await work(sql).finally(() => sql.end());
}

/** A database of its own for a test: a clone of the migrated template, or else an empty one. */
export async function createDatabase({ empty = false } = {}) {
  const name = `test_${randomBytes(6).toString("hex")}`;
  await asSuperuser(async (sql) => {
    // Nobody may be connected to a template while it is cloned, so it is migrated under this lock.
    await sql`select pg_advisory_lock(1)`;
    if ((await sql`select from pg_database where datname = ${TEMPLATE}`).length === 0) {
      await sql`create database ${sql(TEMPLATE)}`;
      await migrate(urlOf(TEMPLATE));
    }
    await sql`select pg_advisory_unlock(1)`;
    await sql`create database ${sql(name)} template ${sql(empty ? "template0" : TEMPLATE)}`;
  });
  return { url: urlOf(name), name };
}
