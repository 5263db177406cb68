import { and, desc, eq, lt } from "drizzle-orm";
import { z } from "zod";
import { alerts } from "../../../drizzle/oversight.ts";
import * as field from "../../core/fields.ts";
import { page, present } from "../../core/results.ts";
import { defineOperation } from "../operation.ts";

export const listAlerts = defineOperation({
  name: "list_alerts",
  description: "Lists alerts, newest first: your own, or all of them for an admin.",
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({ limit: field.count(50), before: field.id.optional().describe("An alert's id") }),
  output: z.object({
    alerts: z.array(
      z.object({ id: field.id, at: field.time, kind: z.string(), text: z.string(), agent: z.string().optional() }),
    ),
    more: z.boolean(),
  }),
  async handler({ broker, principal }, { limit, before }) {
    const found = await broker.db.orm
      .select({ id: alerts.id, at: alerts.at, kind: alerts.kind, text: alerts.text, agent: alerts.agent })
      .from(alerts)
      .where(
        and(
          eq(alerts.workspaceId, principal.workspaceId),
          principal.scope === "admin" ? undefined : eq(alerts.userId, principal.userId),
          before ? lt(alerts.id, before) : undefined,
        ),
      )
      .orderBy(desc(alerts.id))
      .limit(limit + 1);
    const { rows, more } = page(found, limit);
    return { alerts: rows.map(present), more };
  },
});
