import { PgDialect } from "drizzle-orm/pg-core";
import { drizzle, type PgRemoteDatabase } from "drizzle-orm/pg-proxy";
import postgres from "postgres";
import type { Bus } from "../core/bus.ts";

export type Sql = postgres.ISql;
export type Statement = postgres.Fragment;

/**
 * Two ways into the same connections: Drizzle for ordinary queries, and `sql` templates for the set-wise statements
 * of hot paths, which can share a round trip through `sql.batch`.
 */
export interface Queries {
  sql: Sql;
  orm: PgRemoteDatabase;
}

export interface Db extends Queries {
  sql: postgres.Sql;
  bus: Bus;
}

const dialect = new PgDialect({ casing: "snake_case" });

/** A query with more parameters holds a list, and preparing one statement for each length would only fill memory. */
const PREPARED_PARAMETERS = 24;

/** Drizzle's own postgres driver prepares nothing unless asked, and changes how `sql` reads times. */
export function queriesOn(sql: Sql): Queries {
  const orm = drizzle(
    async (text, parameters, method) => {
      const query = sql.unsafe(text, parameters, { prepare: parameters.length <= PREPARED_PARAMETERS });
      return { rows: await (method === "all" ? query.values() : query) };
    },
    {},
    () => dialect,
  );
  return { sql, orm };
}

export function openDb(url: string, bus: Bus): Db {
  const sql: postgres.Sql = postgres(url, {
    max: 10,
    connect_timeout: 5,
    queue_timeout: 10,
    query_timeout: 30,
    onnotice: () => {},
    connection: { application_name: "agent-broker" },
    types: {
      bigint: { to: 20, from: [20], serialize: String, parse: Number },
      // Drizzle passes JSON as text, so every JSON parameter is passed that way.
      json: { to: 114, from: [114, 3802], serialize: String, parse: JSON.parse },
    },
  });
  return { ...queriesOn(sql), sql, bus };
}

/** The row of a statement that always returns one. */
export function only<Row>(rows: readonly Row[]): Row {
  const [row] = rows;
  if (row === undefined) throw new Error("A statement that must return a row returned none");
  return row;
}
