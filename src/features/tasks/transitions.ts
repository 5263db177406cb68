import type { taskStatuses } from "../../../drizzle/tasks.ts";

export type Status = (typeof taskStatuses)[number];

/** Every way a task's status can change. `move` allows nothing else, and the diagram in docs/tasks.md shows just this. */
export const transitions: Record<Status, Partial<Record<Status, string>>> = {
  blocked: { pending: "dependencies completed", cancelled: "cancel" },
  pending: { blocked: "unfinished dependency", in_progress: "claim", cancelled: "cancel" },
  in_progress: {
    pending: "release, retry, reassign or loss",
    completed: "complete",
    failed: "no retries left, or third loss",
    cancelled: "cancel",
  },
  completed: {},
  failed: { pending: "reopen" },
  cancelled: { pending: "reopen" },
};

export const unfinished: Status[] = ["blocked", "pending", "in_progress"];

export const hasEnded = ({ status }: { status: Status }) => !unfinished.includes(status);
