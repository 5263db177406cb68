import { z } from "zod";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { only } from "../../db/pool.ts";
import type { Broker } from "../broker.ts";
import type { Agent } from "../operation.ts";

/** All that a window is told of mail. It has no room for anything that a sender wrote. */
export const mailSummary = z.object({ to: z.string(), count: z.int(), from: z.array(z.string()), latest: field.id });

interface Row {
  count: number;
  latest: number;
  senders: string[];
  unmentioned: boolean;
  /** Some of it is worth a turn, and has not had one. */
  waking: boolean;
  /** Some of it has had a turn, and still has not been read. */
  ignored: boolean;
}

/** The mail that an agent or person has never been shown, if there is any. */
export async function newMail({ db: { sql }, clock }: Broker, agent: Agent) {
  const rows = await sql<Row[]>`
    select count(*) as count, max(i.message_id) as latest, (array_agg(distinct m.sender))[1:5] as senders,
      bool_or(i.message_id > coalesce(w.mentioned, 0)) as unmentioned,
      bool_or(i.wakes and i.message_id > coalesce(w.woken, 0)) as waking,
      bool_or(i.wakes and i.message_id <= coalesce(w.woken, 0)) as ignored
    from (
      select message_id, wakes from inbox
      where agent_id = ${agent.id} and state = 'waiting' and (expires_at is null or expires_at > ${clock.now()})
      order by message_id desc limit ${limits.unreadCount}
    ) i
    join messages m on m.workspace_id = ${agent.workspaceId} and m.id = i.message_id
    left join wakes w on w.agent_id = ${agent.id}`;
  const { count, latest, senders, ...flags } = only(rows);
  return count === 0 ? undefined : { summary: { to: agent.name, count, from: senders, latest }, ...flags };
}
