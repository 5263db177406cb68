import { content } from "../harness/contenders.ts";
import type { Case, World } from "./world.ts";

const newTask = async ({ call }: World): Promise<number> =>
  (await call("peer", "create_task", { title: "A new task", description: content })).task.id;

const repo = "example.com/team/app";

export const board: Record<string, Case> = {
  list_tasks: { args: () => ({ status: "pending" }) },
  "list_tasks for a role": { args: () => ({ assignee: "role:archivist" }) },
  "list_tasks by a creator": { args: () => ({ created_by: "probe-b" }) },
  watch_task: { args: () => ({ task_id: 1 }) },
  create_task: { args: () => ({ title: "A new task", description: content, assignee: "role:archivist" }) },
  "claim_task with none ready": {},
  claim_task: {
    args: (world) => newTask(world).then(() => ({})),
    after: ({ call }, { task }) => call("me", "update_task", { task_id: task.id, status: "completed" }),
  },
  update_task: {
    async args(world) {
      const task_id = await newTask(world);
      await world.call("me", "claim_task", { task_id });
      return { task_id, status: "completed", result: content };
    },
  },

  get_state: { args: () => ({ key: "probe" }) },
  "get_state of a prefix": { args: () => ({ prefix: "prob" }) },
  set_state: { args: () => ({ key: "probe", value: content }) },
  list_reservations: { args: () => ({ paths: ["src/crew-1/index.ts"], repo }) },
  reserve_files: { args: () => ({ paths: ["src/probe"], repo }) },
  release_files: { args: ({ call }) => call("me", "reserve_files", { paths: ["src/probe"], repo }).then(() => ({})) },
};
