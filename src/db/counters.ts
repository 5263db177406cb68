import { only, type Queries } from "./pool.ts";

/** The next id of a kind in a workspace. The counter stays locked until commit, so ids follow commit order. */
export async function nextId(tx: Queries, workspace: number, kind: string): Promise<number> {
  const rows = await tx.sql<{ value: number }[]>`
    insert into counters (workspace_id, name, value) values (${workspace}, ${kind}, 1)
    on conflict (workspace_id, name) do update set value = counters.value + 1
    returning value`;
  return only(rows).value;
}
