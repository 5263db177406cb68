import { and, eq, isNotNull, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { agentStatuses, agents } from "../../../drizzle/agents.ts";
import { users } from "../../../drizzle/auth.ts";
import * as field from "../../core/fields.ts";
import { page, present, unlessEmpty } from "../../core/results.ts";
import { onlineSince } from "../agents/roster.ts";
import type { Broker } from "../broker.ts";
import { reservedBy } from "../reservations/holdings.ts";
import { taskInBrief, tasksOf } from "../tasks/holdings.ts";
import { isWakeable } from "./window.ts";

const TASKS_PER_PEER = 5;
const PATHS_PER_PEER = 20;

export const peer = z.object({
  name: z.string(),
  owner: z.string(),
  role: z.string(),
  status: z.enum(agentStatuses),
  online: z.boolean(),
  last_seen: field.time,
  wakeable: z.boolean().optional(),
  note: z.string().optional(),
  repo: z.string().optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
  tasks: z.array(taskInBrief).optional().describe(`The first ${TASKS_PER_PEER} that it holds`),
  reservations: z.array(z.string()).optional().describe("The first 20 paths"),
  paused: z.boolean().optional(),
  left: z.boolean().optional(),
});

export const isOnline = (broker: Broker) =>
  sql<boolean>`(${agents.leftAt} is null and ${agents.lastSeen} > ${onlineSince(broker)})`;

interface Selection {
  /** May refer to `agents` and to its owner in `users`. */
  where: SQL | undefined;
  order: SQL;
  limit: number;
  offset?: number;
}

/** A page of a workspace's agents, with what each holds. */
export async function readPeers(broker: Broker, workspaceId: number, { where, order, limit, offset = 0 }: Selection) {
  const found = await broker.db.orm
    .select({
      id: agents.id,
      name: agents.name,
      owner: users.name,
      role: agents.role,
      status: agents.status,
      online: isOnline(broker),
      last_seen: agents.lastSeen,
      wakeable: sql<true | null>`nullif(${isWakeable(broker)}, false)`,
      note: agents.note,
      repo: agents.repo,
      metadata: agents.metadata,
      paused: sql<true | null>`nullif(${agents.pausedAt} is not null, false)`,
      left: sql<true | null>`nullif(${agents.leftAt} is not null, false)`,
    })
    .from(agents)
    .innerJoin(users, eq(users.id, agents.userId))
    .where(and(eq(agents.workspaceId, workspaceId), eq(agents.person, false), isNotNull(agents.key), where))
    .orderBy(order)
    .limit(limit + 1)
    .offset(offset);
  const { rows, more } = page(found, limit);
  const ids = rows.map((row) => row.id);
  const [held, reserved] = await Promise.all([
    tasksOf(broker.db, workspaceId, ids, ["in_progress"], TASKS_PER_PEER),
    reservedBy(broker.db, ids, broker.clock.now()),
  ]);
  const peers = rows.map(({ id, ...row }) => ({
    ...present(row),
    metadata: unlessEmpty(row.metadata),
    tasks: held.get(id),
    reservations: reserved.get(id)?.slice(0, PATHS_PER_PEER),
  }));
  return { peers, more };
}
