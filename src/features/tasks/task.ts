import { z } from "zod";
import { taskPriorities, taskStatuses, type tasks } from "../../../drizzle/tasks.ts";
import { SECOND } from "../../core/clock.ts";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { keyOf } from "../../core/names.ts";
import { present, unlessEmpty } from "../../core/results.ts";

type Row = typeof tasks.$inferSelect;

/** The parts that can be large. They are read only where they are shown, and written only when they change. */
export type Texts = Partial<Pick<Row, "description" | "result" | "metadata">>;

export interface Task extends Omit<Row, keyof Texts | "queue">, Texts {
  creator: string;
  creatorUserId: number;
  assignee: string | null;
  /** The assignee's name has been freed, and may now be another agent's. */
  assigneePruned: boolean;
}

export const ANYONE = "anyone";
export const agentQueue = (id: number) => `agent:${id}`;
const roleQueue = (role: string) => `role:${keyOf(role)}`;

/** A task stands in one queue, and an agent may take from three. */
export function queueOf({ assigneeId, forRole }: Task): string {
  if (assigneeId !== null) return agentQueue(assigneeId);
  return forRole === null ? ANYONE : roleQueue(forRole);
}

export const queuesOf = (agent: { id: number; role: string }) => [agentQueue(agent.id), roleQueue(agent.role), ANYONE];

export const isHeldBy = (task: Task, agent: { id: number }) =>
  task.status === "in_progress" && task.assigneeId === agent.id;

const IDS_NAMED = 20;

/** Task ids for a sentence. */
export function nameIds(ids: number[], total = ids.length): string {
  const named = ids.slice(0, IDS_NAMED).map((id) => `#${id}`);
  return named.join(", ") + (total > named.length ? ` and ${total - named.length} more` : "");
}

export const title = field.text(limits.taskTitle).regex(/\S/, "must not be blank");

export const priority = z.enum(taskPriorities).meta({ aliases: { medium: "normal" } } satisfies field.ReadingHints);

export const statusSpellings = {
  aliases: { done: "completed", complete: "completed", canceled: "cancelled", "in-progress": "in_progress" },
} satisfies field.ReadingHints;

/** A task as results show it. */
export const shownTask = z.object({
  id: field.id,
  title: z.string(),
  status: z.enum(taskStatuses),
  priority: z.enum(taskPriorities),
  created_by: z.string(),
  attempt: z.int().describe("How often it was claimed"),
  assignee: z.string().optional(),
  for_role: z.string().optional(),
  description: z.string().optional(),
  depends_on: z.array(field.id).optional(),
  blocked_by: z.array(field.id).optional(),
  result: z.string().optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
  retries_left: z.int().optional(),
  timeout_seconds: z.number().optional(),
});

export function showTask(task: Task): z.infer<typeof shownTask> {
  const { id, title, status, priority, attempt, assignee, description, result, metadata } = task;
  return present({
    ...{ id, title, status, priority, created_by: task.creator, attempt, assignee, for_role: task.forRole },
    ...{ description, depends_on: unlessEmpty(task.dependsOn), blocked_by: unlessEmpty(task.blockedBy), result },
    metadata: unlessEmpty(metadata),
    retries_left: task.retries > task.failures ? task.retries - task.failures : null,
    timeout_seconds: task.timeoutMs && task.timeoutMs / SECOND,
  });
}
