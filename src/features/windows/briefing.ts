import { z } from "zod";
import * as field from "../../core/fields.ts";
import type { Queries } from "../../db/pool.ts";
import type { Broker } from "../broker.ts";
import { unreadCount } from "../inbox/mailroom.ts";
import type { Agent } from "../operation.ts";
import { reservedBy } from "../reservations/holdings.ts";
import { tasksOf } from "../tasks/holdings.ts";

const TASKS_NAMED = 20;

/** What a model needs to pick up as its agent, after its context was lost. */
export const briefing = z.object({
  name: z.string(),
  role: z.string(),
  tasks: z.array(z.object({ id: field.id, title: z.string() })),
  reservations: z.array(z.string()),
  unread: z.int(),
});

export async function workOf({ clock }: Broker, queries: Queries, agent: Agent) {
  const reserved = await reservedBy(queries, [agent.id], clock.now());
  const held = await tasksOf(queries, agent.workspaceId, [agent.id], ["in_progress"], TASKS_NAMED);
  const tasks = held.get(agent.id)?.map(({ id, title }) => ({ id, title })) ?? [];
  return { tasks, reservations: reserved.get(agent.id) ?? [] };
}

export async function briefingOf(broker: Broker, agent: Agent) {
  const [work, unread] = await Promise.all([workOf(broker, broker.db, agent), unreadCount(broker, agent)]);
  return { name: agent.name, role: agent.role, ...work, unread };
}
