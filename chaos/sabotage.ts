import type { Sql } from "../src/db/pool.ts";

const trigger = (name: string, event: string, condition: string, body: string) => `
  create function ${name}() returns trigger language plpgsql as $$ begin ${body}; end $$;
  create trigger ${name} before ${event} for each row when (${condition}) execute function ${name}();`;

/** Ways to break each guarantee on purpose, in the database and so without the broker's knowing. */
const sabotages = {
  lost: trigger("lose", "insert on inbox", "new.workspace_id = 1 and new.message_id % 100 = 0", "return null"),

  "stored twice": trigger("forget", "insert on idempotency_keys", "new.key like 'letter %'", "return null"),

  "completed twice": trigger(
    "reopen",
    "update on tasks",
    "new.workspace_id = 1 and new.status = 'completed' and new.attempt = 1 and new.id % 3 = 0",
    "new.status = 'pending'; new.queue = 'anyone'; new.assignee_id = null; new.finishes = '{}'; return new",
  ),

  // The quiet workspace's mail sends no notification, and is marked so that the backstop overlooks it too.
  "left asleep": `
    ${trigger("hide", "insert on inbox", "new.workspace_id = 2", "new.state = 'seen'; return new")}
    create function public.pg_notify(channel text, payload text) returns void language sql as $$
      select pg_catalog.pg_notify(channel, payload) where payload !~ '"message", "workspace" : 2,'
    $$;
    alter role current_user set search_path = public, pg_catalog;
    commit;
    select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'agent-broker';`,
};

export type Sabotage = keyof typeof sabotages;
export const sabotageNames = Object.keys(sabotages) as Sabotage[];

export const sabotage = (sql: Sql, name: Sabotage) => sql.unsafe(sabotages[name]).simple();
