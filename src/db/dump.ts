import { join } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { execa } from "execa";
import postgres from "postgres";
import { StartupError } from "../core/errors.ts";
import { only } from "./pool.ts";
import { findPrograms } from "./private-cluster/programs.ts";

/** What `backup` and `restore` must know of a database before they touch it. */
export async function inspect(url: string) {
  const sql = postgres(url, { max: 1, connect_timeout: 10, prepare: false });
  try {
    const { major } = only(await sql`select current_setting('server_version_num')::int / 10000 as major`);
    const names = await sql<{ name: string }[]>`
      select tablename as name from pg_tables where schemaname = current_schema() order by 1`;
    const tables = names.map(({ name }) => name);
    const filled: string[] = [];
    for (const table of tables) if ((await sql`select from ${sql(table)} limit 1`).length > 0) filled.push(table);
    return { major: major as number, tables, filled };
  } finally {
    await sql.end({ timeout: 1 });
  }
}

/** The URL as Postgres's own programs read it. Its password goes apart, since any user can see a command line. */
function forLibpq(url: string) {
  const [, before = url, password, after = ""] = /^(\w+:\/\/[^:/@]*):([^/]*)(@.*)$/.exec(url) ?? [];
  const [address = "", query] = (before + after).split("?");
  const options = new URLSearchParams(query);
  const secret = password === undefined ? options.get("password") : unescapeUrl(password);
  for (const name of ["password", "prepare"]) options.delete(name);
  const rest = options.size > 0 ? `?${options.toString().replaceAll("+", "%20")}` : "";
  return { dbname: address + rest, env: secret ? { PGPASSWORD: secret } : {} };
}

/** Runs one of Postgres's programs, of the server's version if this machine has that, and else the one on PATH. */
export async function runTool(tool: "pg_dump" | "pg_restore", major: number, args: string[], url?: string) {
  const folder = await findPrograms({}, major);
  const { dbname, env } = url ? forLibpq(url) : { dbname: undefined, env: {} };
  const target = dbname ? ["--no-password", "--dbname", dbname] : [];
  const result = await execa(folder ? join(folder, tool) : tool, [...target, ...args], { env, reject: false });
  if (result.code === "ENOENT") {
    throw new StartupError(`${tool} was not found. Install the client programs of Postgres ${major}.`);
  }
  if (result.failed) throw new StartupError(result.stderr || `${tool} was ended by ${result.signal}.`);
  return result.stdout;
}
