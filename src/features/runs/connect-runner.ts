import { eq } from "drizzle-orm";
import { z } from "zod";
import { runners } from "../../../drizzle/runs.ts";
import { later } from "../../core/clock.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { firstFreeName, keyOf } from "../../core/names.ts";
import { only } from "../../db/pool.ts";
import { withBoard } from "../../db/transaction.ts";
import { defineOperation } from "../operation.ts";
import { raiseAlert } from "../oversight/alerts.ts";
import { audit } from "../oversight/audit.ts";
import { loseRunsOn } from "./end-run.ts";
import { offer, runnerAccess, runnerIdentity } from "./protocol.ts";
import { CONNECTED_MS, nudgeRunner, selectRunners } from "./runners.ts";
import { placeStandingAgents } from "./standing.ts";

const RUNNERS_PER_USER = 100;

export const connectRunner = defineOperation({
  name: "connect_runner",
  description: "For a runner: announces it and its profiles, when it starts and whenever they change.",
  access: runnerAccess,
  input: runnerIdentity.extend({
    machine: field.text(255),
    profiles: z.array(offer).max(200),
    profiles_path: field.text(4096),
    profiles_error: field.text(4096).optional(),
  }),
  output: z.object({ runner: z.string() }),
  handler: ({ broker, principal }, { key, boot, machine, profiles, ...file }) =>
    withBoard(broker.db, principal.workspaceId, async (tx) => {
      const { workspaceId, userId, userName, tokenId } = principal;
      const at = broker.clock.now();
      const all = await selectRunners(tx, eq(runners.workspaceId, workspaceId));
      const own = all.filter((runner) => runner.userId === userId);
      const before = own.find((runner) => runner.key === key);
      if (!before && own.length >= RUNNERS_PER_USER) {
        throw new BrokerError("limit_reached", `A user may have ${RUNNERS_PER_USER} runners. Stop one.`);
      }
      const base = `${userName}-${machine.replace(/\..*/s, "").replace(/[^\w-]/g, "")}`;
      const name = before?.name ?? firstFreeName(base, (key) => all.some((runner) => keyOf(runner.name) === key));
      const state = {
        tokenId,
        boot,
        machine,
        profilesPath: file.profiles_path,
        profilesError: file.profiles_error ?? null,
        lastSeen: at,
        connectedUntil: later(at, CONNECTED_MS),
      };
      const runner =
        before ??
        only(
          await tx.orm
            .insert(runners)
            .values({ ...state, workspaceId, userId, key, name, profiles })
            .returning(),
        );

      if (before?.boot !== boot) await audit(tx, { ...principal, at }, "runner.connect", { runner: name });
      if (runner.boot !== boot) await loseRunsOn(broker, tx, runner, "Its runner restarted.");
      const placed = await placeStandingAgents(broker, tx, runner, profiles);
      await tx.orm
        .update(runners)
        .set({ ...state, profiles: placed })
        .where(eq(runners.id, runner.id));

      for (const { name: profile, exhausted } of profiles) {
        if (!exhausted || runner.profiles.some((old) => old.name === profile && old.exhausted)) continue;
        const text = `Profile ${profile} on ${name} has used up its daily_budget_usd.`;
        await raiseAlert(tx, { workspaceId, at, kind: "daily_budget", text, userId });
      }
      nudgeRunner(tx, workspaceId, runner.id);
      return { runner: name };
    }),
});
