import { z } from "zod";
import { withBoard } from "../../db/transaction.ts";
import { agentBySession } from "../agents/directory.ts";
import { callerSession } from "../agents/sessions.ts";
import { defineOperation } from "../operation.ts";
import { leave } from "../presence/leave.ts";
import { findWindow, hasEnded, hookAccess, sessionId } from "./directory.ts";
import { endWindow, presentIn } from "./end-window.ts";

export const closeWindow = defineOperation({
  name: "close_window",
  description:
    "For the plugin: a window or a subagent has ended, and its agent leaves. A window's agent that holds work leaves ten minutes later.",
  access: hookAccess,
  input: z.object({
    session: sessionId,
    sub: sessionId.optional(),
    died: z.boolean().optional().describe("The next window in its folder takes over its agent"),
  }),
  output: z.object({}),
  async handler({ broker, principal: { workspaceId, userId } }, args) {
    const session = callerSession(args);
    // Most subagents never register, and their end should not queue for the lock.
    if (args.sub && !(await agentBySession(broker, userId, session))) return {};
    await withBoard(broker.db, workspaceId, async (tx) => {
      const subagent = args.sub && (await presentIn(tx, { userId, session }));
      if (subagent) await leave(broker, tx, subagent);
      const window = await findWindow(tx, userId, session);
      if (window && !hasEnded(window)) await endWindow(broker, tx, window, args.died ? "died" : "closed");
    });
    return {};
  },
});
