import { expandHome } from "../../../core/paths.ts";
import type { Adapter } from "./adapter.ts";

/** Any program: the task comes on stdin, and stdout is the result. */
export const command: Adapter = {
  enforces: ["command"],
  invoke: ({ profile, task }) => ({ command: (profile.command ?? []).map(expandHome), stdin: task }),
  read: (stdout) => ({ result: stdout }),
};
