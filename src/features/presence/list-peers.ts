import { and, eq, gt, isNotNull, isNull, sql } from "drizzle-orm";
import { z } from "zod";
import { agentStatuses, agents } from "../../../drizzle/agents.ts";
import { users } from "../../../drizzle/auth.ts";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import { page, present } from "../../core/results.ts";
import { onlineSince } from "../agents/roster.ts";
import { defineOperation } from "../operation.ts";
import { reservedBy } from "../reservations/holdings.ts";
import { taskInBrief, tasksOf } from "../tasks/holdings.ts";
import { agentStatus } from "./heartbeat.ts";
import { isWakeable } from "./window.ts";

/** More than fit in a result, however short their names. */
const MOST_PEERS = 400;
const TASKS_PER_PEER = 5;
const PATHS_PER_PEER = 20;

export const listPeers = defineOperation({
  name: "list_peers",
  description: "List agents by name, with their role, status, tasks and reserved files.",
  tool: { readOnly: true },
  access: { scope: "read", agent: "optional", pinned: true },
  input: z.object({
    role: field.name.optional(),
    status: agentStatus.optional(),
    include_left: z.boolean().optional(),
    after: field.name.optional(),
  }),
  output: z.object({
    peers: z.array(
      z.object({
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
      }),
    ),
    more: z.boolean().optional(),
  }),
  async handler({ broker, principal }, { role, status, include_left, after }) {
    const found = await broker.db.orm
      .select({
        id: agents.id,
        name: agents.name,
        owner: users.name,
        role: agents.role,
        status: agents.status,
        online: sql<boolean>`${agents.leftAt} is null and ${agents.lastSeen} > ${onlineSince(broker)}`,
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
      .where(
        and(
          eq(agents.workspaceId, principal.workspaceId),
          eq(agents.person, false),
          after ? gt(agents.key, keyOf(after)) : isNotNull(agents.key),
          include_left ? undefined : isNull(agents.leftAt),
          role ? sql`lower(${agents.role}) = ${keyOf(role)}` : undefined,
          status ? eq(agents.status, status) : undefined,
        ),
      )
      .orderBy(agents.key)
      .limit(MOST_PEERS + 1);
    const { rows, more } = page(found, MOST_PEERS);
    const ids = rows.map((peer) => peer.id);
    const [held, reserved] = await Promise.all([
      tasksOf(broker.db, principal.workspaceId, ids, ["in_progress"], TASKS_PER_PEER),
      reservedBy(broker.db, ids, broker.clock.now()),
    ]);
    const peers = rows.map(({ id, ...peer }) => ({
      ...present(peer),
      tasks: held.get(id),
      reservations: reserved.get(id)?.slice(0, PATHS_PER_PEER),
    }));
    return { peers, more: more || undefined };
  },
});
