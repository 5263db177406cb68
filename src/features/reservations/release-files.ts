import { z } from "zod";
import * as field from "../../core/fields.ts";
import { withBoard } from "../../db/transaction.ts";
import { defineOperation } from "../operation.ts";
import { paths } from "./holdings.ts";
import { repoKey, reservedPath, WHOLE_REPO } from "./paths.ts";

export const releaseFiles = defineOperation({
  name: "release_files",
  description: "Release your reservations at or under these paths, or all of them.",
  tool: { idempotent: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({ paths: paths.optional(), repo: field.repo.optional() }),
  output: z.object({ released: z.array(z.string()) }),
  async handler({ broker, agent }, args) {
    const folders = args.paths?.map(reservedPath) ?? [WHOLE_REPO];
    const repo = repoKey(args.repo ?? (args.paths && agent.repo));
    return withBoard(broker.db, agent.workspaceId, async (tx) => {
      const rows = await tx.sql<{ path: string }[]>`
        delete from reservations
        where agent_id = ${agent.id} and coalesce(repo = ${repo}::text, true) and expires_at > ${broker.clock.now()}
          and exists (
            select from unnest(${folders}::text[]) folder
            where folder = ${WHOLE_REPO} or starts_with(path || '/', folder || '/')
          )
        returning path`;
      if (rows.length > 0) tx.hint({ kind: "reservation", workspace: agent.workspaceId, name: agent.name });
      return { released: [...new Set(rows.map((row) => row.path))].sort() };
    });
  },
});
