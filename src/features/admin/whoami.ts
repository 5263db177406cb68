import { z } from "zod";
import { ownAgentNames } from "../agents/identify.ts";
import { defineOperation, scopes } from "../operation.ts";

export const whoami = defineOperation({
  name: "whoami",
  description: "Says whom the token stands for, and which agents it may act as.",
  access: { scope: "read", agent: "optional", pinned: true },
  input: z.object({}),
  output: z.object({ user: z.string(), workspace: z.string(), scope: z.enum(scopes), agents: z.array(z.string()) }),
  handler: async ({ broker, principal }) => ({
    user: principal.userName,
    workspace: principal.workspaceName,
    scope: principal.scope,
    agents: await ownAgentNames(broker.db, principal),
  }),
});
