import type { Case } from "./world.ts";

const forGuest = { user: "guest" };

export const team: Record<string, Case> = {
  whoami: { by: "user" },
  list_tokens: { by: "user" },
  list_users: { by: "admin" },
  list_invites: { by: "admin" },
  list_alerts: { by: "admin" },
  create_token: { by: "admin", args: () => forGuest },
  list_audit: { by: "admin" },
  revoke_token: { by: "admin", args: async ({ call }) => ({ id: (await call("admin", "create_token", forGuest)).id }) },
  create_invite: {
    by: "admin",
    args: () => forGuest,
    after: ({ call }, { id }) => call("admin", "revoke_invite", { id }),
  },
  revoke_invite: {
    by: "admin",
    args: async ({ call }) => ({ id: (await call("admin", "create_invite", forGuest)).id }),
  },
  redeem_invite: { args: async ({ call }) => ({ code: (await call("admin", "create_invite", forGuest)).code }) },
  remove_user: {
    by: "admin",
    args: ({ call }) => call("admin", "create_token", { user: "leaver" }).then(() => ({ user: "leaver" })),
  },
  create_workspace: { by: "admin", args: (_, n) => ({ name: `workspace-${n}` }) },
  pause: { args: () => ({ agent: "probe-c" }) },
  resume: { args: () => ({ agent: "probe-c" }) },

  // Last, as it unregisters the probe's agents.
  "reset of one's own agents": { by: "user", args: () => ({ confirm: "default" }) },
};
