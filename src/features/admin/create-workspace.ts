import { z } from "zod";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { withBoard } from "../../db/transaction.ts";
import { newSecret, storeToken } from "../auth/tokens.ts";
import { ensureUser } from "../auth/users.ts";
import { FIRST_USER, inFirstWorkspace, insertWorkspace } from "../auth/workspaces.ts";
import { defineOperation } from "../operation.ts";
import { audit } from "../oversight/audit.ts";

export const createWorkspace = defineOperation({
  name: "create_workspace",
  description: "Creates a separate workspace, and gives the token of its admin. For admins of the first workspace.",
  access: { scope: "admin", agent: "optional", pinned: false },
  input: z.object({ name: field.name }),
  output: z.object({ name: z.string(), token: z.string() }),
  async handler({ broker, principal }, { name }) {
    if (!inFirstWorkspace(principal)) {
      throw new BrokerError(
        "forbidden",
        "Only an admin of the first workspace creates workspaces. Ask who runs the server.",
      );
    }
    // Ending its only admin token with the sign-in would lock the new workspace within hours.
    if (principal.signedUntil) {
      throw new BrokerError("forbidden", "A workspace's token would outlast this sign-in. Use the admin token itself.");
    }
    return withBoard(broker.db, principal.workspaceId, async (tx) => {
      const at = broker.clock.now();
      const workspaceId = await insertWorkspace(tx, name, at);
      if (!workspaceId) throw new BrokerError("name_taken", `A workspace named ${name} exists. Choose another name.`);
      await audit(tx, { ...principal, at }, "workspace.create", { workspace: name });

      const founder = { workspaceId, userName: "broker", at };
      const user = await ensureUser(tx, founder, FIRST_USER);
      const secret = newSecret();
      await storeToken(tx, founder, { user, secret, scope: "admin", expiresAt: principal.expiresAt });
      return { name, token: secret };
    });
  },
});
