import type { Case } from "./world.ts";

export const dashboard: Record<string, Case> = {
  get_summary: { by: "user" },
  find_agents: { by: "user", args: () => ({ limit: 20 }) },
  get_activity: { by: "admin" },
  list_conversations: { by: "admin", args: () => ({ limit: 20 }) },
  get_conversation: { by: "user", args: () => ({ one: "probe-a", other: "probe-b" }) },
  list_latest_tasks: { by: "user", args: () => ({ status: "completed" }) },
  get_task_graph: { by: "user" },

  sign_in: { by: "user" },
  create_sign_in_link: { by: "user" },
  redeem_sign_in_link: {
    args: async ({ call }) => ({ code: (await call("user", "create_sign_in_link")).url.split("=")[1] }),
  },
};
