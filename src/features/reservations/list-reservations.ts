import { z } from "zod";
import * as field from "../../core/fields.ts";
import { page } from "../../core/results.ts";
import { defineOperation } from "../operation.ts";
import { overlapping, paths, reservation } from "./holdings.ts";
import { repoKey, repoPath, WHOLE_REPO } from "./paths.ts";

const MOST_RESERVATIONS = 500;

export const listReservations = defineOperation({
  name: "list_reservations",
  description:
    "Lists the reservations that overlap some files or folders, or all of them. A check before an edit or a commit.",
  access: { scope: "read", agent: "optional", pinned: true },
  input: z.object({
    paths: paths.optional().describe("Relative to the repo, and taken literally"),
    repo: field.repo.optional().describe("The calling agent's by default, or else any"),
    except: z.enum(["agent", "user"]).optional().describe("Leaves out those of the calling agent, or of its user"),
  }),
  output: z.object({ reservations: z.array(reservation), more: z.boolean().optional() }),
  async handler({ broker, principal, agent }, args) {
    const found = await overlapping(broker.db, {
      workspaceId: principal.workspaceId,
      repo: repoKey(args.repo ?? agent?.repo),
      paths: args.paths?.map(repoPath) ?? [WHOLE_REPO],
      except: {
        agentId: args.except === "agent" ? agent?.id : undefined,
        userId: args.except === "user" ? principal.userId : undefined,
      },
      limit: MOST_RESERVATIONS + 1,
      now: broker.clock.now(),
    });
    const { rows, more } = page(found, MOST_RESERVATIONS);
    return { reservations: rows, more: more || undefined };
  },
});
