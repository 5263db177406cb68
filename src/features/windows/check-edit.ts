import { z } from "zod";
import * as field from "../../core/fields.ts";
import { agentBySession } from "../agents/directory.ts";
import { callerSession } from "../agents/sessions.ts";
import { defineOperation } from "../operation.ts";
import { overlapping, reservation } from "../reservations/holdings.ts";
import { repoKey, repoPath } from "../reservations/paths.ts";
import { hookAccess, sessionId } from "./directory.ts";

export const checkEdit = defineOperation({
  name: "check_edit",
  description: "For the plugin: other agents' reservations of a file that a window or subagent may be about to edit.",
  access: hookAccess,
  input: z.object({
    session: sessionId,
    sub: sessionId.optional(),
    path: field.text(4096),
    repo: field.repo.optional().describe("Any repo, if left out"),
  }),
  output: z.object({ reservations: z.array(reservation) }),
  async handler({ broker, principal }, args) {
    const agent = await agentBySession(broker, principal.userId, callerSession(args));
    const reservations = await overlapping(broker.db, {
      workspaceId: principal.workspaceId,
      repo: repoKey(args.repo),
      paths: [repoPath(args.path)],
      except: { agentId: agent?.id },
      limit: 3,
      now: broker.clock.now(),
    });
    return { reservations };
  },
});
