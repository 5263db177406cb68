import { and, eq, gt, sql } from "drizzle-orm";
import { z } from "zod";
import { reservations } from "../../../drizzle/reservations.ts";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { present } from "../../core/results.ts";
import type { Queries } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import type { Chore } from "../broker.ts";
import type { Agent } from "../operation.ts";
import { WHOLE_REPO } from "./paths.ts";

export const paths = z.array(field.text(500)).max(limits.list);

export const reservation = z.object({
  path: z.string(),
  holder: z.string(),
  owner: z.string().describe("The holder's user"),
  repo: z.string().optional(),
  reason: z.string().optional(),
  expires_at: field.time,
});

interface Row {
  path: string;
  holder: string;
  owner: string;
  repo: string | null;
  reason: string | null;
  expires_at: Date;
}

interface Area {
  workspaceId: number;
  repo: string | null;
  paths: string[];
  /** Whose reservations to pass over. */
  except?: { agentId?: number | undefined; userId?: number | undefined };
  limit: number;
  now: Date;
}

/** A path and every folder above it. */
const withAncestors = (path: string) =>
  path.split("/").map((_segment, depth, all) => all.slice(0, depth + 1).join("/"));

/** Live reservations that contain one of the paths, or lie inside one. */
export async function overlapping({ sql }: Queries, { workspaceId, repo, paths, except = {}, limit, now }: Area) {
  const above = [...new Set([WHOLE_REPO, ...paths.flatMap(withAncestors)])];
  // "0" is the character after "/", so the range holds exactly what starts with the folder and a slash.
  const near = paths.includes(WHOLE_REPO)
    ? sql`select * from reservations where workspace_id = ${workspaceId}`
    : sql`
      select * from reservations where workspace_id = ${workspaceId} and path = any(${above}::text[])
      union
      select inside.* from unnest(${paths}::text[]) as asked(folder), lateral (
        select * from reservations
        where workspace_id = ${workspaceId} and path > asked.folder || '/' and path < asked.folder || '0' offset 0
      ) inside`;
  const rows = await sql<Row[]>`
    select r.path, a.name as holder, (select name from users where id = a.user_id) as owner, r.repo, r.reason,
      r.expires_at
    from (${near}) r, lateral (select * from agents where id = r.agent_id limit 1) a
    where r.expires_at > ${now} and coalesce(r.repo = ${repo}::text, true)
      and a.id <> ${except.agentId ?? 0} and a.user_id <> ${except.userId ?? 0}
    order by r.path, a.key limit ${limit}`;
  return rows.map(present);
}

/** The paths that each of some agents holds. */
export async function reservedBy({ orm }: Queries, agentIds: number[], now: Date): Promise<Map<number, string[]>> {
  const rows = await orm
    .select({ agentId: reservations.agentId, paths: sql<string[]>`array_agg(distinct ${reservations.path})` })
    .from(reservations)
    .where(and(sql`${reservations.agentId} = any(${sql.param(agentIds)}::int[])`, gt(reservations.expiresAt, now)))
    .groupBy(reservations.agentId);
  return new Map(rows.map((row) => [row.agentId, row.paths]));
}

export async function releaseAllFiles(tx: Tx, agent: Agent): Promise<void> {
  const released = await tx.orm.delete(reservations).where(eq(reservations.agentId, agent.id)).returning();
  if (released.length > 0) tx.hint({ kind: "reservation", workspace: agent.workspaceId, name: agent.name });
}

/** Reads already skip expired reservations. This only deletes their rows. */
export const expireReservations: Chore = {
  name: "expire reservations",
  everyMs: 60_000,
  async run({ db, clock }) {
    await db.sql`
      delete from reservations
      where ctid = any(array(select ctid from reservations where expires_at <= ${clock.now()} for update skip locked))`;
  },
};
