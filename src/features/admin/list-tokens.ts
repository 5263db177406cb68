import { and, eq, gt, isNull, ne } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import { tokens, users } from "../../../drizzle/auth.ts";
import * as field from "../../core/fields.ts";
import { page, present } from "../../core/results.ts";
import { defineOperation, type Principal, scopes } from "../operation.ts";

const MOST_TOKENS = 500;

/** The tokens that a caller may see and revoke. A run's token is ended by stopping the run. */
export const managedBy = ({ workspaceId, userId, scope }: Principal) =>
  and(
    eq(tokens.workspaceId, workspaceId),
    ne(tokens.kind, "run"),
    scope === "admin" ? undefined : eq(tokens.userId, userId),
  );

export const listTokens = defineOperation({
  name: "list_tokens",
  description: "Lists tokens that are not revoked, without their secrets: your own, or everyone's for an admin.",
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({ after: field.id.default(0).describe("A token's id") }),
  output: z.object({
    tokens: z.array(
      z.object({
        id: field.id,
        user: z.string(),
        scope: z.enum(scopes),
        agent: z.string().optional(),
        label: z.string().optional(),
        created_at: field.time,
        expires_at: field.time.optional(),
      }),
    ),
    more: z.boolean().optional(),
  }),
  async handler({ broker, principal }, { after }) {
    const found = await broker.db.orm
      .select({
        id: tokens.number,
        user: users.name,
        scope: tokens.scope,
        agent: agents.name,
        label: tokens.label,
        created_at: tokens.createdAt,
        expires_at: tokens.expiresAt,
      })
      .from(tokens)
      .innerJoin(users, eq(users.id, tokens.userId))
      .leftJoin(agents, eq(agents.id, tokens.agentId))
      .where(and(managedBy(principal), isNull(tokens.revokedAt), gt(tokens.number, after)))
      .orderBy(tokens.number)
      .limit(MOST_TOKENS + 1);
    const { rows, more } = page(found, MOST_TOKENS);
    return { tokens: rows.map(present), more: more || undefined };
  },
});
