import { type BenchBroker, startBroker } from "./broker.ts";
import type { Stage } from "./stage.ts";

export const sizes = {
  small: { agents: 20, messages: 1000, tasks: 200 },
  large: { agents: 1000, messages: 1_000_000, tasks: 100_000 },
};

export type Size = (typeof sizes)["small"];

const USERS = 20;
const CHANNELS = 10;

/** A broker with room for more agents than any size has. Whatever is stored before `seed` is the oldest. */
export const startRoomyBroker = (stage: Stage) => startBroker(stage, { BROKER_MAX_AGENTS: "10000" });

/**
 * Fills the first workspace as weeks of use would, but in SQL, which takes seconds. Users are `person-1`, ..., their
 * agents `crew-1`, ... and channels `#topic-1`, ... Nine messages in ten are direct, and all but the newest are read.
 */
export async function seed({ database: { sql } }: BenchBroker, size: Size) {
  await sql`
    with people as (
      insert into users (workspace_id, name, key, created_at)
      select 1, 'person-' || n, 'person-' || n, now() from generate_series(1, ${USERS}) n returning id, name
    ),
    inboxes as (
      insert into agents (workspace_id, user_id, name, key, person, role, last_seen)
      select 1, id, 'user:' || name, 'user:' || name, true, 'person', now() from people
    )
    insert into agents (workspace_id, user_id, name, key, role, status, note, repo, last_seen)
    select 1, people.id, 'crew-' || n, 'crew-' || n, (array['worker', 'peer', 'developer'])[n % 3 + 1],
      (array['idle', 'busy'])[n % 2 + 1], 'Working on part ' || n, 'example.com/team/app', now()
    from generate_series(1, ${size.agents}) n join people on people.name = 'person-' || n % ${USERS} + 1`;
  await sql`
    with made as (
      insert into channels (workspace_id, name, key, created_at)
      select 1, '#topic-' || n, '#topic-' || n, now() from generate_series(1, ${CHANNELS}) n returning id
    )
    insert into channel_members (channel_id, agent_id, wake)
    select made.id, a.id, false from made join agents a on a.key like 'crew-%' and (a.id + made.id) % ${CHANNELS} = 0`;
  await sql`
    insert into reservations (workspace_id, agent_id, repo, path, expires_at)
    select 1, id, repo, 'src/' || name, now() + interval '4 hours' from agents where key like 'crew-%'`;
  await sql`
    insert into state (workspace_id, key, value, version, updated_by, updated_at)
    select 1, 'build/' || n, 'green', 1, 'crew-1', now() from generate_series(1, ${size.agents * 10}) n`;
  await seedMessages(sql, size);
  await seedTasks(sql, size);
  await sql`vacuum analyze`;
  await sql`checkpoint`;
}

type Sql = BenchBroker["database"]["sql"];

/** Takes `count` ids of a kind, and gives the one before the first. */
async function takeIds(sql: Sql, kind: string, count: number): Promise<number> {
  const [row] = await sql`
    insert into counters (workspace_id, name, value) values (1, ${kind}, ${count})
    on conflict (workspace_id, name) do update set value = counters.value + excluded.value returning value`;
  return Number(row?.value) - count;
}

async function seedMessages(sql: Sql, { agents, messages }: Size) {
  const before = await takeIds(sql, "message", messages);
  await sql`
    with crew as materialized (
      select a.id, a.user_id, a.name, u.name as owner, substr(a.key, 6)::int - 1 as n
      from agents a join users u on u.id = a.user_id where a.key like 'crew-%'
    ),
    topics as materialized (select id, name, substr(key, 8)::int - 1 as n from channels where key like '#topic-%')
    insert into messages (
      workspace_id, id, sender_id, sender_user_id, sender, owner, address, direct, recipient_id, recipient_user_id,
      channel_id, content, size, sent_at
    )
    select 1, ${before} + i, s.id, s.user_id, s.name, s.owner, coalesce(t.name, r.name), t.id is null, r.id, r.user_id,
      t.id, left('Step ' || i || ' is done. ' || repeat('The checks pass, and the branch is pushed. ', 5), 200), 380,
      now() - (${messages} - i) * interval '28 days' / ${messages}
    from generate_series(1, ${messages}) i
    join crew s on s.n = i % ${agents}
    left join crew r on i % 10 > 0 and r.n = (i + 1 + i / ${agents} % 5) % ${agents}
    left join topics t on i % 10 = 0 and t.n = i / 10 % ${CHANNELS}
    order by i`;
  await sql`
    insert into inbox (workspace_id, message_id, agent_id, state, direct, wakes)
    select 1, id, recipient_id, case when id > ${before + messages - agents} then 'waiting' else 'acked' end::delivery_state,
      true, true
    from messages where id > ${before} and direct`;
}

/** Of every ten tasks, three are completed, three are ready for a role that nobody has, and four wait for one of those. */
async function seedTasks(sql: Sql, { agents, tasks }: Size) {
  const before = await takeIds(sql, "task", tasks);
  await sql`
    with crew as materialized (select id, substr(key, 6)::int - 1 as n from agents where key like 'crew-%'),
    planned as (
      select ${before} + i + 1 as id, creator.id as creator_id, worker.id as worker_id,
        case when i % 10 < 3 then 'completed' when i % 10 < 6 then 'pending' when i >= ${tasks - agents * 5} and i % 10 = 9
          then 'in_progress' else 'blocked' end::task_status as status,
        array[${before} + i - i % 10 + 4]::bigint[] as needs, now() - (${tasks} - i) * interval '28 days' / ${tasks} as at
      from generate_series(0, ${tasks - 1}) i
      join crew creator on creator.n = i % ${agents} join crew worker on worker.n = i / 10 % ${agents}
    )
    insert into tasks (
      workspace_id, id, title, status, priority, creator_id, assignee_id, for_role, queue, depends_on, blocked_by,
      retries, attempt, failures, losses, finishes, moved_at, created_at, description, result
    )
    select 1, id, 'Build part ' || id, status, 'normal', creator_id, case when taken then worker_id end,
      case when status = 'pending' then 'translator' end,
      case when taken then 'agent:' || worker_id when status = 'pending' then 'role:translator' else 'anyone' end,
      blockers, blockers, 0, taken::int, 0, 0, '{}', at, at, repeat('It has to pass the checks. ', 8),
      case when status = 'completed' then 'Done, and pushed.' end
    from planned, lateral (
      select status in ('completed', 'in_progress') as taken, case when status = 'blocked' then needs else '{}' end as blockers
    ) more
    order by id`;
  await sql`
    insert into task_blockers (workspace_id, blocker_id, task_id)
    select 1, unnest(blocked_by), id from tasks where id > ${before}`;
  await sql`
    insert into task_counts (workspace_id, status, total)
    select 1, status, count(*) from tasks where workspace_id = 1 group by status
    on conflict (workspace_id, status) do update set total = excluded.total`;
  const firstEvent = (await takeIds(sql, "task event", tasks)) - before;
  await sql`
    insert into task_events (workspace_id, task_id, id, at, actor, change)
    select 1, id, id + ${firstEvent}, created_at, 'crew-1', 'created' from tasks where id > ${before}`;
}
