import type { Queries } from "../../db/pool.ts";
import type { Broker } from "../broker.ts";
import { isUnread } from "../inbox/unread.ts";
import type { Agent } from "../operation.ts";
import { agentQueue } from "../tasks/task.ts";
import type { NewRun } from "./begin-run.ts";

/** Whoever asked, and every user who had a hand in the request. */
export type Request = NewRun["spawner"] & { users: string[] };

/** Those behind a standing agent's unread direct messages and ready tasks, the earliest first. */
export function requestsTo({ clock }: Broker, { sql }: Queries, agent: Agent) {
  return sql<Request[]>`
    with request(asker, at, author, written_at) as (
      select m.sender_id, m.sent_at, m.sender_id, m.sent_at
      from inbox i join messages m on m.workspace_id = i.workspace_id and m.id = i.message_id
      where i.agent_id = ${agent.id} and i.direct and ${isUnread(sql, clock.now())}
      union all
      select assigner_id, moved_at, creator_id, created_at from tasks
      where workspace_id = ${agent.workspaceId} and queue = ${agentQueue(agent.id)} and status = 'pending'
    )
    select a.id, a.user_id as "userId", a.name, u.name as owner, hands.users
    from request q join agents a on a.id = q.asker join users u on u.id = a.user_id, lateral (
      -- A spawned agent belongs to its runner's user but works for its spawner's, so both count.
      select array_agg(hand.name) as users, bool_and(hand.removed_at is null) as current
      from (values (q.asker, q.at), (q.author, q.written_at)) as party(id, at)
      join users hand on hand.id in ((select user_id from agents where id = party.id), (
        select spawner_user_id from runs where agent_id = party.id and started_at <= party.at order by id desc limit 1
      ))
    ) hands
    where a.id <> ${agent.id} and hands.current
      -- What was waiting when a run was stopped or could not start has had its answer, and starts nothing again.
      and q.at > (
        select coalesce(max(ended_at), '-infinity') from runs
        where agent_id = ${agent.id} and (stop_requested or refusal is not null)
      )
    group by a.id, u.name, hands.users
    order by min(q.at)`;
}
