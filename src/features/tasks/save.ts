import type { Statement } from "../../db/pool.ts";
import type { Board } from "./board.ts";
import { sendNotices } from "./notices.ts";
import { queueOf, type Task, type Texts } from "./task.ts";

function toRecord(task: Task, before: Task | undefined) {
  const ifChanged = <Key extends keyof Texts>(key: Key) => (task[key] === before?.[key] ? undefined : task[key]);
  const { id, title, status, priority, retries, attempt, failures, losses, finishes, deadline } = task;
  return {
    ...{ id, title, status, priority, retries, attempt, failures, losses, finishes, deadline },
    workspace_id: task.workspaceId,
    creator_id: task.creatorId,
    assignee_id: task.assigneeId,
    assigner_id: task.assignerId,
    for_role: task.forRole,
    queue: queueOf(task),
    depends_on: task.dependsOn,
    blocked_by: task.blockedBy,
    timeout_ms: task.timeoutMs,
    moved_at: task.movedAt,
    created_at: task.createdAt,
    description: ifChanged("description"),
    metadata: ifChanged("metadata"),
    // Here null means unchanged, so an empty text stands for a result that is cleared.
    result: ifChanged("result") === null ? "" : ifChanged("result"),
  };
}

function writeTasks({ tx: { sql }, workspace, touched }: Board): Statement[] {
  const records = [...touched].map(([task, before]) => ({ record: toRecord(task, before), before }));
  const created = records.flatMap(({ record, before }) => (before ? [] : record));
  const changed = records.flatMap(({ record, before }) => (before ? record : []));
  const rows = (list: object[]) => sql`json_populate_recordset(null::tasks, ${JSON.stringify(list)}::json)`;
  const statements: Statement[] = [];
  if (created.length > 0) {
    statements.push(sql`
      with created as (insert into tasks select * from ${rows(created)} returning id)
      insert into counters (workspace_id, name, value) select ${workspace}, 'task', max(id) from created
      on conflict (workspace_id, name) do update set value = excluded.value`);
  }
  // An upsert finds each row by its key, where the plan of a join would depend on the statistics.
  if (changed.length > 0) {
    statements.push(sql`
      insert into tasks as t select * from ${rows(changed)} on conflict (workspace_id, id) do update set
        title = excluded.title, status = excluded.status, priority = excluded.priority, queue = excluded.queue,
        assignee_id = excluded.assignee_id, assigner_id = excluded.assigner_id, for_role = excluded.for_role,
        depends_on = excluded.depends_on, blocked_by = excluded.blocked_by, attempt = excluded.attempt,
        failures = excluded.failures, losses = excluded.losses, finishes = excluded.finishes,
        deadline = excluded.deadline, moved_at = excluded.moved_at,
        description = coalesce(excluded.description, t.description), metadata = coalesce(excluded.metadata, t.metadata),
        result = case when excluded.result is null then t.result else nullif(excluded.result, '') end`);
  }
  return statements;
}

function writeBlockers({ tx: { sql }, workspace, touched }: Board): Statement[] {
  const onlyIn = (one: Task | undefined, other: Task | undefined) => {
    const others = new Set(other?.blockedBy);
    return one?.blockedBy.flatMap((blocker) => (others.has(blocker) ? [] : { blocker, task: one.id })) ?? [];
  };
  const added = [...touched].flatMap(([task, before]) => onlyIn(task, before));
  const removed = [...touched].flatMap(([task, before]) => onlyIn(before, task));
  const edges = (list: object[]) =>
    sql`json_to_recordset(${JSON.stringify(list)}::json) e(blocker bigint, task bigint)`;
  const statements: Statement[] = [];
  if (added.length > 0) {
    statements.push(sql`
      insert into task_blockers (workspace_id, blocker_id, task_id) select ${workspace}, blocker, task from ${edges(added)}`);
  }
  if (removed.length > 0) {
    statements.push(sql`
      delete from task_blockers where ctid = any(array(
        select b.ctid from ${edges(removed)}, lateral (
          select ctid from task_blockers
          where workspace_id = ${workspace} and blocker_id = e.blocker and task_id = e.task limit 1
        ) b
      ))`);
  }
  return statements;
}

function writeCounts({ tx: { sql }, workspace, touched }: Board): Statement[] {
  const gains: Record<string, number> = {};
  for (const [task, before] of touched) {
    if (task.status === before?.status) continue;
    gains[task.status] = (gains[task.status] ?? 0) + 1;
    if (before) gains[before.status] = (gains[before.status] ?? 0) - 1;
  }
  if (Object.keys(gains).length === 0) return [];
  return [
    sql`
      insert into task_counts (workspace_id, status, total)
      select ${workspace}, key::task_status, value::int from json_each_text(${JSON.stringify(gains)}::json)
      on conflict (workspace_id, status) do update set total = task_counts.total + excluded.total`,
  ];
}

function writeEvents({ tx: { sql }, workspace, now, actor, events }: Board): Statement[] {
  if (events.length === 0) return [];
  return [
    sql`
      with counter as (
        insert into counters (workspace_id, name, value) values (${workspace}, 'task event', ${events.length})
        on conflict (workspace_id, name) do update set value = counters.value + excluded.value
        returning value - ${events.length} as last
      )
      insert into task_events (workspace_id, task_id, id, at, actor, change, note)
      select ${workspace}, task_id, last + n, ${now}, ${actor?.name ?? "broker"}, change, note
      from counter, rows from (
        json_to_recordset(${JSON.stringify(events)}::json) as (task_id bigint, change text, note text)
      ) with ordinality as e(task_id, change, note, n)`,
  ];
}

const writes = (board: Board) => [writeTasks, writeBlockers, writeCounts, writeEvents].flatMap((write) => write(board));

async function announce(board: Board) {
  const { tx, workspace, touched, events } = board;
  const ids = new Set([...[...touched.keys()].map((task) => task.id), ...events.map((event) => event.task_id)]);
  for (const id of ids) tx.hint({ kind: "task", workspace, id });
  if ([...touched.keys()].some((task) => task.status === "pending")) tx.hint({ kind: "work", workspace });
  await sendNotices(board);
}

/** Writes the changes in the commit's own round trip. Nothing later in the transaction may read or write tasks. */
export async function saveAtCommit(board: Board): Promise<void> {
  board.tx.atCommit(() => writes(board));
  await announce(board);
}

/** Writes the changes now, for a transaction that goes on to other things. */
export async function save(board: Board): Promise<void> {
  const statements = writes(board);
  if (statements.length > 0) await board.tx.sql.batch(statements);
  await announce(board);
}
