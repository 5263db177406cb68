import type { Sql } from "../src/db/pool.ts";

const trigger = (name: string, event: string, condition: string, body: string) => `
  create function ${name}() returns trigger language plpgsql as $$ begin ${body}; end $$;
  create trigger ${name} before ${event} for each row when (${condition}) execute function ${name}();`;

/** Ways to break each guarantee on purpose, in the database and so without the broker's knowing. */
const sabotages = (busy: number) => ({
  lost: trigger("lose", "insert on inbox", `new.workspace_id = ${busy} and new.message_id % 100 = 0`, "return null"),

  "stored twice": trigger("forget", "insert on idempotency_keys", "new.key like 'letter %'", "return null"),

  "completed twice": trigger(
    "reopen",
    "update on tasks",
    `new.workspace_id = ${busy} and new.status = 'completed' and new.attempt = 1 and new.id % 3 = 0`,
    "new.status = 'pending'; new.queue = 'anyone'; new.assignee_id = null; new.finishes = '{}'; return new",
  ),

  // The quiet workspace's mail sends no notification, and is marked so that the backstop overlooks it too.
  "left asleep": `
    ${trigger("hide", "insert on inbox", `new.workspace_id <> ${busy}`, "new.state = 'seen'; return new")}
    create function public.pg_notify(channel text, payload text) returns void language sql as $$
      select pg_catalog.pg_notify(channel, payload) where payload !~ '"message", "workspace" : (?!${busy},)'
    $$;
    alter role current_user set search_path = public, pg_catalog;
    commit;
    select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'agent-broker';`,
});

export type Sabotage = keyof ReturnType<typeof sabotages>;
export const sabotageNames = Object.keys(sabotages(0)) as Sabotage[];

/** Instances that start together can each use up an id, so the busy workspace's has to be looked up. */
export async function sabotage(sql: Sql, name: Sabotage) {
  const [busy] = await sql`select id from workspaces where key = 'default'`;
  await sql.unsafe(sabotages(busy?.id)[name]).simple();
}
