import { z } from "zod";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { keyOf } from "../../core/names.ts";
import { page, present } from "../../core/results.ts";
import { defineOperation } from "../operation.ts";

const user = z.object({
  name: z.string(),
  admin: z.boolean().describe("Holds an `admin` token"),
  tokens: z.int().describe("That still work"),
  agents: z.int().describe("That have not left"),
  created_at: field.time,
});

export const listUsers = defineOperation({
  name: "list_users",
  description: "Lists the workspace's users by name.",
  access: { scope: "admin", agent: "optional", pinned: false },
  input: z.object({ after: field.name.optional().describe("A user's name") }),
  output: z.object({ users: z.array(user), more: z.boolean().optional() }),
  async handler({ broker, principal }, { after = "" }) {
    const found = await broker.db.sql<(Omit<z.output<typeof user>, "created_at"> & { created_at: string })[]>`
      select u.name, held.admin, held.tokens, u.created_at,
        (select count(*)::int from agents where user_id = u.id and left_at is null and not person) as agents
      from users u, lateral (
        select count(*)::int as tokens, coalesce(bool_or(scope = 'admin'), false) as admin from tokens
        where user_id = u.id and kind <> 'run' and revoked_at is null
          and (expires_at is null or expires_at > ${broker.clock.now()})
      ) held
      where u.workspace_id = ${principal.workspaceId} and u.key > ${keyOf(after)}
      order by u.key limit ${limits.page + 1}`;
    const { rows, more } = page(found, limits.page);
    return {
      users: rows.map((row) => present({ ...row, created_at: new Date(row.created_at) })),
      more: more || undefined,
    };
  },
});
