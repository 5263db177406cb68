import { and, eq, isNull } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import { tokens, users } from "../../../drizzle/auth.ts";
import { invites } from "../../../drizzle/invites.ts";
import { runners } from "../../../drizzle/runs.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { takeLock } from "../../db/locks.ts";
import { type Tx, withBoard } from "../../db/transaction.ts";
import { selectAgents } from "../agents/directory.ts";
import { loadPrincipal, unauthorized } from "../auth/authenticate.ts";
import { revokeTokens } from "../auth/tokens.ts";
import { findUser } from "../auth/users.ts";
import type { Broker } from "../broker.ts";
import { defineOperation } from "../operation.ts";
import { audit } from "../oversight/audit.ts";
import { leave } from "../presence/leave.ts";
import { prune } from "../presence/prune.ts";
import { askToStop, liveRuns } from "../runs/records.ts";
import { removeRunners } from "../runs/remove-runner.ts";

/** Ends a user's runners, and stops what they started on the runners of others. */
async function endRuns(broker: Broker, tx: Tx, workspaceId: number, userId: number) {
  await removeRunners(broker, tx, eq(runners.userId, userId), "Its runner's user was removed.");
  for (const run of await liveRuns(tx, workspaceId)) if (run.spawnerUserId === userId) await askToStop(tx, run);
}

export const removeUser = defineOperation({
  name: "remove_user",
  description:
    "Removes a user: their tokens, invites, runners and runs end, their work is released and their names are free. History stays.",
  access: { scope: "admin", agent: "optional", pinned: false },
  input: z.object({ user: field.name }),
  output: z.object({ user: z.string(), revoked_tokens: z.array(field.id), released_tasks: z.array(field.id) }),
  handler: ({ broker, principal }, { user: name }) =>
    withBoard(broker.db, principal.workspaceId, async (tx) => {
      const { workspaceId } = principal;
      const actor = { ...principal, at: broker.clock.now() };
      // Two admins who remove each other at once must not both succeed.
      if (!(await loadPrincipal(tx, principal.tokenId))) throw unauthorized();
      const user = await findUser(tx, workspaceId, name);
      if (!user) throw new BrokerError("not_found", `There is no user ${name}. list_users shows the names.`);
      if (user.id === principal.userId) {
        throw new BrokerError("forbidden", "You cannot remove yourself. Ask another admin.");
      }

      const held = await tx.orm
        .select({ id: tokens.id })
        .from(tokens)
        .where(and(eq(tokens.userId, user.id), isNull(tokens.revokedAt)));
      const revoked = await revokeTokens(
        tx,
        actor,
        held.map(({ id }) => id),
      );
      await tx.orm.delete(invites).where(eq(invites.userId, user.id));

      const theirs = await selectAgents(tx, eq(agents.userId, user.id));
      const released: number[] = [];
      for (const agent of theirs) if (!agent.leftAt) released.push(...(await leave(broker, tx, agent)));
      await endRuns(broker, tx, workspaceId, user.id);

      await tx.orm.update(users).set({ key: null, removedAt: actor.at }).where(eq(users.id, user.id));
      await audit(tx, actor, "user.remove", { user: user.name });
      tx.hint({ kind: "user", workspace: workspaceId, name: user.name });
      await takeLock(tx.sql, "mail", workspaceId);
      await prune(tx, workspaceId, theirs);
      return { user: user.name, revoked_tokens: revoked, released_tasks: released };
    }),
});
