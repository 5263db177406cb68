import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { windows } from "../../../drizzle/windows.ts";
import { defineOperation } from "../operation.ts";
import { hasEnded, hookAccess, place } from "./directory.ts";

export const listWindows = defineOperation({
  name: "list_windows",
  description: "For the plugin: the processes of the user's windows in one folder that have not been seen to end.",
  access: hookAccess,
  input: z.object(place),
  output: z.object({ pids: z.array(z.int()) }),
  async handler({ broker, principal }, { machine, folder }) {
    const here = await broker.db.orm
      .select({ pid: windows.pid, state: windows.state })
      .from(windows)
      .where(and(eq(windows.userId, principal.userId), eq(windows.machine, machine), eq(windows.folder, folder)));
    return { pids: here.filter((window) => !hasEnded(window)).map((window) => window.pid) };
  },
});
