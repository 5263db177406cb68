import type postgres from "postgres";

interface Board {
  workspace?: number;
  tasks: number;
  /** The agent that made them, and the agents that they are shared out among. All by internal id. */
  creator: number;
  assignees: number[];
}

/**
 * Adds tasks in SQL, none of which an agent outside `assignees` and the role `specialist` may take. Of every ten, five
 * are blocked, one is for that role, one is assigned and three are completed. All are urgent, so none is passed over for
 * its priority.
 */
export async function seedBoard(sql: postgres.Sql, { workspace = 1, tasks, creator, assignees }: Board) {
  await sql`
    with counter as (
      insert into counters (workspace_id, name, value) values (${workspace}, 'task', ${tasks})
      on conflict (workspace_id, name) do update set value = counters.value + excluded.value
      returning value - ${tasks} as last
    ),
    planned as (
      select last + n + 1 as id,
        case when n % 10 < 2 then 'pending' when n % 10 < 7 then 'blocked' else 'completed' end::task_status as status,
        case when n % 10 = 0 then 'specialist' end as role,
        case when n % 10 = 1 or n % 10 >= 7 then (${assignees}::int[])[n / 10 % ${assignees.length} + 1] end as assignee,
        case when n % 10 between 2 and 6 then array[last + n + 1 - n % 10] else '{}' end as blockers
      from counter, generate_series(0, ${tasks} - 1) n
    ),
    stored as (
      insert into tasks (
        workspace_id, id, title, description, status, priority, creator_id, assignee_id, for_role, queue, depends_on,
        blocked_by, retries, attempt, failures, losses, finishes, moved_at, created_at
      )
      select ${workspace}, id, 'Part ' || id, repeat('Change the code, and run the checks. ', 5), status, 'urgent',
        ${creator}, assignee, role, coalesce('agent:' || assignee, 'role:' || role, 'anyone'), blockers, blockers, 0,
        (status = 'completed')::int, 0, 0, '{}', now(), now()
      from planned
    ),
    edges as (
      insert into task_blockers (workspace_id, blocker_id, task_id) select ${workspace}, unnest(blockers), id from planned
    )
    insert into task_counts (workspace_id, status, total) select ${workspace}, status, count(*) from planned group by status
    on conflict (workspace_id, status) do update set total = task_counts.total + excluded.total`;
}
