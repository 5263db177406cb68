import { z } from "zod";
import { later, SECOND } from "../../core/clock.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { only } from "../../db/pool.ts";
import { withBoard } from "../../db/transaction.ts";
import { defineOperation } from "../operation.ts";
import { overlapping, paths, type reservation } from "./holdings.ts";
import { repoKey, reservedPath } from "./paths.ts";

const NAMED_CONFLICTS = 20;

function conflict(found: z.infer<typeof reservation>[]) {
  const conflicts = found.slice(0, NAMED_CONFLICTS);
  const holders = [...new Set(conflicts.map((held) => held.holder))].join(", ");
  return new BrokerError(
    "reservation_conflict",
    `Nothing was reserved: part of it is held by ${holders}. Message the holder, wait, or ask for other paths.`,
    { conflicts, more: found.length > NAMED_CONFLICTS || undefined },
  );
}

export const reserveFiles = defineOperation({
  name: "reserve_files",
  description: "Reserve files or folders before editing, so that others keep off. All or none. Reserving again renews.",
  tool: { idempotent: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({
    paths: paths.min(1).describe("Relative to the repo"),
    repo: field.repo.optional(),
    reason: field.text(500).optional(),
    ttl_seconds: field.seconds.default(4 * 3600).describe("4 hours by default"),
  }),
  output: z.object({ reserved: z.array(z.string()), expires_at: field.time }),
  async handler({ broker, agent }, { reason = null, ttl_seconds, ...args }) {
    const { workspaceId } = agent;
    const wanted = [...new Set(args.paths.map(reservedPath))];
    const repo = repoKey(args.repo ?? agent.repo);

    return withBoard(broker.db, workspaceId, async (tx) => {
      const now = broker.clock.now();
      const expiresAt = later(now, ttl_seconds * SECOND);
      const area = { workspaceId, repo, paths: wanted, except: { agentId: agent.id }, limit: NAMED_CONFLICTS + 1, now };
      const held = await overlapping(tx, area);
      if (held.length > 0) throw conflict(held);

      const [, totals] = await tx.sql.batch([
        tx.sql`
          with renewed as (
            delete from reservations
            where agent_id = ${agent.id} and repo is not distinct from ${repo}::text and path = any(${wanted}::text[])
            returning path, reason
          )
          insert into reservations (workspace_id, agent_id, repo, path, reason, expires_at)
          select ${workspaceId}, ${agent.id}, ${repo}, path, coalesce(${reason}, renewed.reason), ${expiresAt}
          from unnest(${wanted}::text[]) as wanted(path) left join renewed using (path)`,
        tx.sql<{ total: number; gone: boolean }[]>`
          select (select count(*) from reservations where agent_id = a.id and expires_at > ${now}) as total,
            left_at is not null as gone
          from agents a where id = ${agent.id}`,
      ]);
      const { total, gone } = only(totals);
      // It left while this call waited for the lock, and nothing would release what it reserved now.
      if (gone) throw new BrokerError("not_registered", `${agent.name} has just left. Call register, then try again.`);
      if (total > limits.reservations) {
        throw new BrokerError(
          "limit_reached",
          `An agent holds at most ${limits.reservations} paths. Reserve folders instead.`,
        );
      }
      tx.hint({ kind: "reservation", workspace: workspaceId, name: agent.name });
      return { reserved: wanted, expires_at: expiresAt.toISOString() };
    });
  },
});
