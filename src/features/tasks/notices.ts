import { keyOf } from "../../core/names.ts";
import { onlineSince } from "../agents/roster.ts";
import { sendNotice, withdrawNotices } from "../inbox/notices.ts";
import type { Board } from "./board.ts";
import { ANYONE, nameIds, queueOf, type Task } from "./task.ts";

const TOLD_PER_ROLE = 5;
const QUOTED = 300;

/** A notice comes from the broker, so whatever a peer wrote stands in quotes that it cannot close. */
const quote = (text: string) =>
  JSON.stringify(text.length > QUOTED ? `${text.slice(0, QUOTED).toWellFormed()}…` : text);

export const label = (task: Task) => `Task #${task.id} ${quote(task.title)}`;

/** Nobody is told of their own act. */
export function tell(board: Board, to: number | null, content: string): void {
  if (to !== null && to !== board.actor?.id) board.notices.push({ to, content });
}

/** Tells the creator how a task ended, and the creators of the tasks that it leaves blocked. */
export function tellEnded(board: Board, task: Task, how: string, dependents: Task[]): void {
  const result = task.result ? ` Its result: ${quote(task.result)}. watch_task shows all of it.` : "";
  tell(board, task.creatorId, `${label(task)} ${how}.${result}`);
  if (task.status === "completed") return;

  const stuck = new Map<number, number[]>();
  for (const { id, creatorId, status } of dependents) {
    if (status !== "blocked") continue;
    if (!stuck.has(creatorId)) stuck.set(creatorId, []);
    stuck.get(creatorId)?.push(id);
  }
  for (const [creator, ids] of stuck) {
    const advice = "Have it reopened, or change depends_on.";
    tell(board, creator, `${label(task)} ${how}, which leaves your ${nameIds(ids)} blocked. ${advice}`);
  }
}

/** Agents of a role that hold no task: online first, and else by chance, so that many tasks wake many agents. */
async function freeAgents({ broker, tx, workspace, actor }: Board, role: string, limit: number) {
  return tx.sql<{ id: number; online: boolean }[]>`
    select id, online from (
      select id, last_seen > ${onlineSince(broker)} as online from agents
      where workspace_id = ${workspace} and lower(role) = ${role} and left_at is null and not person
        and paused_at is null and id <> ${actor?.id ?? 0}
      order by online desc, random() offset 0
    ) a
    where not exists (
      select from tasks where workspace_id = ${workspace} and queue = 'agent:' || a.id and status = 'in_progress' offset 0
    )
    limit ${limit}`;
}

const topicOf = (task: Task) => `task ${task.id}`;

function tellReady({ broker, tx, workspace }: Board, task: Task, to: number) {
  const whom = task.assigneeId === null ? `a ${task.forRole}` : "you";
  const content = `${label(task)} from ${task.creator} is ready for ${whom}. Take it with claim_task.`;
  sendNotice(broker, tx, { workspaceId: workspace, to, type: "task", content, topic: topicOf(task) });
}

async function tellRole(board: Board, role: string, ready: Task[]) {
  const free = await freeAgents(board, role, ready.length * TOLD_PER_ROLE);
  const online = free.filter((agent) => agent.online);
  const pool = online.length >= TOLD_PER_ROLE ? online : free.slice(0, TOLD_PER_ROLE);
  for (const task of ready) {
    const told = pool.splice(0, TOLD_PER_ROLE);
    pool.push(...told);
    for (const agent of told) tellReady(board, task, agent.id);
  }
}

/** The agent or role that a task is waiting for, if any. */
const offeredTo = (task: Task | undefined) =>
  task?.status === "pending" && queueOf(task) !== ANYONE ? queueOf(task) : undefined;

/** Sends what the rules asked for, and keeps the notices that a task is ready in step with the tasks as they now are. */
export async function sendNotices(board: Board): Promise<void> {
  const { broker, tx, workspace, actor } = board;
  for (const notice of board.notices) sendNotice(broker, tx, { ...notice, workspaceId: workspace, type: "task" });

  const byRole = new Map<string, Task[]>();
  for (const [task, before] of board.touched) {
    if (offeredTo(task) === offeredTo(before)) continue;
    if (offeredTo(before)) withdrawNotices(broker, tx, workspace, topicOf(task));
    if (!offeredTo(task) || task.assigneeId === actor?.id) continue;
    if (task.assigneeId !== null) tellReady(board, task, task.assigneeId);
    else if (task.forRole !== null) {
      const role = keyOf(task.forRole);
      if (!byRole.has(role)) byRole.set(role, []);
      byRole.get(role)?.push(task);
    }
  }
  await Promise.all([...byRole].map(([role, ready]) => tellRole(board, role, ready)));
}
