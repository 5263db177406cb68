import { PgDialect } from "drizzle-orm/pg-core";
import { drizzle, type PgRemoteDatabase } from "drizzle-orm/pg-proxy";
import postgres from "postgres";
import type { Bus } from "../core/bus.ts";
import { limits } from "../core/limits.ts";
import { type Breaker, createBreaker } from "./breaker.ts";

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
  breaker: Breaker;
  /** A few connections apart, for the rare statement that may take minutes. Others are taken for stalled in seconds. */
  patient: Db;
  close(): Promise<unknown>;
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

function openPool(url: string, options: postgres.Options<Record<string, never>>): postgres.Sql {
  return postgres(url, {
    ...options,
    connect_timeout: 5,
    queue_timeout: 10,
    // A query whose time is up is cancelled, and its connection dropped if that brings no answer either.
    cancel_timeout: 1,
    // The driver's own pause between attempts grows to 20 seconds, by which an outage would be prolonged.
    backoff: () => 0.25,
    onnotice: () => {},
    // The only parameter sent at the start, as poolers refuse most others.
    connection: { application_name: "agent-broker" },
    types: {
      bigint: { to: 20, from: [20], serialize: String, parse: Number },
      // Drizzle passes JSON as text, so every JSON parameter is passed that way.
      json: { to: 114, from: [114, 3802], serialize: String, parse: JSON.parse },
    },
  });
}

/** Behind a transaction pooler nothing is prepared, unless the URL says with `prepare=true` that the pooler can. */
export function openDb(url: string, bus: Bus, { pooled = false } = {}): Db {
  const prepare = pooled && !/[?&]prepare=/.test(url) ? false : undefined;
  const quick = openPool(url, { prepare, max: 10, query_timeout: limits.querySeconds });
  const slow = openPool(url, { prepare, max: 3, query_timeout: limits.longQuerySeconds, idle_timeout: 30 });
  const breaker = createBreaker(quick);
  const close = () => Promise.all([quick, slow].map((sql) => sql.end({ timeout: 5 })));
  const on = (sql: postgres.Sql): Db => ({
    ...queriesOn(sql),
    sql,
    bus,
    breaker,
    close,
    get patient() {
      return patient;
    },
  });
  const patient = on(slow);
  return on(quick);
}

/** The row of a statement that always returns one. */
export function only<Row>(rows: readonly Row[]): Row {
  const [row] = rows;
  if (row === undefined) throw new Error("A statement that must return a row returned none");
  return row;
}
