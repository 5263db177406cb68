import type { Sql } from "../../db/pool.ts";

/** Acknowledges messages, and gives those that were ever in their agent's inbox. It must follow the mail lock. */
export function acknowledge(sql: Sql, workspace: number, acks: { agentId: number; ids: number[] }[]) {
  const agentIds = acks.flatMap(({ agentId, ids }) => ids.map(() => agentId));
  const messageIds = acks.flatMap(({ ids }) => ids);
  return sql<{ agent_id: number; message_id: number }[]>`
    with found as (
      select i.* from unnest(${agentIds}::int[], ${messageIds}::bigint[]) as ack(agent_id, message_id), lateral (
        select ctid as place, agent_id, message_id, state from inbox
        where workspace_id = ${workspace} and message_id = ack.message_id and agent_id = ack.agent_id limit 1
      ) i
    ),
    acked as (
      update inbox set state = 'acked'
      where ctid = any(array(select place from found where state in ('waiting', 'seen')))
    )
    select agent_id, message_id from found`;
}
