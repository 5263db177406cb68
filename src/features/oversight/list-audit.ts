import { and, desc, eq, lt } from "drizzle-orm";
import { z } from "zod";
import { auditLog } from "../../../drizzle/oversight.ts";
import * as field from "../../core/fields.ts";
import { page, present } from "../../core/results.ts";
import { defineOperation } from "../operation.ts";

export const listAudit = defineOperation({
  name: "list_audit",
  description: "Lists who changed tokens, users and the workspace, newest first.",
  access: { scope: "admin", agent: "optional", pinned: false },
  input: z.object({ limit: field.count(50), before: field.id.optional().describe("An entry's id") }),
  output: z.object({
    entries: z.array(
      z.object({
        id: field.id,
        at: field.time,
        by: z.string(),
        action: z.string(),
        details: z.record(z.string(), z.unknown()),
      }),
    ),
    more: z.boolean(),
  }),
  async handler({ broker, principal }, { limit, before }) {
    const found = await broker.db.orm
      .select({
        id: auditLog.id,
        at: auditLog.at,
        by: auditLog.actor,
        action: auditLog.action,
        details: auditLog.details,
      })
      .from(auditLog)
      .where(and(eq(auditLog.workspaceId, principal.workspaceId), before ? lt(auditLog.id, before) : undefined))
      .orderBy(desc(auditLog.id))
      .limit(limit + 1);
    const { rows, more } = page(found, limit);
    return { entries: rows.map(present), more };
  },
});
