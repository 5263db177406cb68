import { and, eq } from "drizzle-orm";
import { counters } from "../../../drizzle/auth.ts";
import type { Queries, Sql } from "../../db/pool.ts";
import type { Status } from "../tasks/transitions.ts";

/** A summary reads this many of the newest rows and no more, so that it costs the same at any size of history. */
export const RECENT = 20_000;

/** The last id that a workspace gave to a kind of thing. */
export async function lastId({ orm }: Queries, workspaceId: number, kind: string): Promise<number> {
  const [counter] = await orm
    .select({ value: counters.value })
    .from(counters)
    .where(and(eq(counters.workspaceId, workspaceId), eq(counters.name, kind)));
  return counter?.value ?? 0;
}

/**
 * The newest tasks of a status. Written as a range, since with "=" Postgres may walk all the tasks by id. `id > 0` is
 * the condition of the index.
 */
export const latestTasks = (
  sql: Sql,
  workspaceId: number,
  status: Status,
  limit: number,
  before = Number.MAX_SAFE_INTEGER,
) => sql`
  select * from tasks
  where workspace_id = ${workspaceId} and (status, id) < (${status}::task_status, ${before}::bigint)
    and status >= ${status}::task_status and id > 0
  order by status desc, id desc limit ${limit}`;
