import { z } from "zod";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { present } from "../../core/results.ts";
import type { Queries } from "../../db/pool.ts";
import type { Chore } from "../broker.ts";

export const KEY_LENGTH = 200;
export const stateKey = field.text(KEY_LENGTH).min(1);

export const entry = z.object({
  key: z.string(),
  value: z.string(),
  version: z.int(),
  updated_by: z.string(),
  updated_at: field.time,
  expires_at: field.time.optional(),
});

/** More than fit in a result, however small each is. */
const MOST_ENTRIES = 500;
const MOST_BYTES = limits.result * 4;

interface Row {
  key: string;
  value: string;
  version: number;
  updated_by: string;
  updated_at: Date;
  expires_at: Date | null;
}

interface KeyRange {
  from: string;
  to: string;
  after?: string | undefined;
}

/** Live entries in key order: always all of them, or more than a result can hold, which the dispatcher then cuts. */
export async function readEntries(
  { sql }: Queries,
  workspaceId: number,
  { from, to, after = "" }: KeyRange,
  now: Date,
) {
  const rows = await sql<Row[]>`
    select key, value, version, updated_by, updated_at, expires_at from (
      select *, sum(octet_length(value)) over (order by key rows between unbounded preceding and 2 preceding) as bytes
      from state
      where workspace_id = ${workspaceId} and key between ${from} and ${to} and key > ${after}
        and value is not null and (expires_at is null or expires_at > ${now})
      order by key limit ${MOST_ENTRIES}
    ) live where coalesce(bytes, 0) < ${MOST_BYTES} order by key`;
  return rows.map(present);
}

/** Reads already skip expired entries. This frees their values. */
export const expireState: Chore = {
  name: "expire state",
  everyMs: 5000,
  async run({ db, clock }) {
    await db.sql`
      update state set value = null, expires_at = null
      where ctid = any(array(select ctid from state where expires_at <= ${clock.now()} for update skip locked))`;
  },
};
