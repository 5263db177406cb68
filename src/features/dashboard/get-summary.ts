import { eq } from "drizzle-orm";
import { z } from "zod";
import { workspaces } from "../../../drizzle/auth.ts";
import { only } from "../../db/pool.ts";
import { countOnline } from "../agents/roster.ts";
import { defineOperation } from "../operation.ts";

export const getSummary = defineOperation({
  name: "get_summary",
  description: "Says whether the workspace is paused, how many agents are online, and where the broker is reached.",
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({}),
  output: z.object({ paused: z.boolean(), online_count: z.int(), url: z.string() }),
  async handler({ broker, principal: { workspaceId } }) {
    const [rows, online_count] = await Promise.all([
      broker.db.orm.select({ pausedAt: workspaces.pausedAt }).from(workspaces).where(eq(workspaces.id, workspaceId)),
      countOnline(broker, workspaceId),
    ]);
    return { paused: only(rows).pausedAt !== null, online_count, url: broker.url };
  },
});
