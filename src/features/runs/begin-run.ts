import { randomUUID } from "node:crypto";
import { eq } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import { runs } from "../../../drizzle/runs.ts";
import { SECOND } from "../../core/clock.ts";
import { BrokerError } from "../../core/errors.ts";
import { firstFreeName, keyOf } from "../../core/names.ts";
import { nextId } from "../../db/counters.ts";
import { only } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import { agentChanged } from "../agents/directory.ts";
import { admit } from "../agents/roster.ts";
import { loadPrincipal, validUntil } from "../auth/authenticate.ts";
import { storeToken } from "../auth/tokens.ts";
import type { Broker } from "../broker.ts";
import type { Agent } from "../operation.ts";
import { audit } from "../oversight/audit.ts";
import { refuseIfPaused } from "../oversight/paused.ts";
import { enrol } from "../presence/enrol.ts";
import type { Offer } from "./protocol.ts";
import { type Run, runChanged } from "./records.ts";
import { nudgeRunner, type Runner } from "./runners.ts";

/** The first of `<profile>`, `<profile>-2`, ... that is unused, or waits for this profile's next run. */
export async function nameForRun({ sql }: Tx, runner: Runner, offer: Offer, live: Run[]): Promise<string> {
  const inUse = await sql<{ key: string }[]>`
    select key from agents a
    where workspace_id = ${runner.workspaceId} and key is not null and case
      when user_id <> ${runner.userId} then true
      when standing_on is not null then standing_on <> ${runner.id} or key <> ${keyOf(offer.name)}
      when left_at is null then true
      else not exists (select from runs where agent_id = a.id and lower(profile) = ${keyOf(offer.name)})
    end`;
  const taken = new Set([...inUse.map(({ key }) => key), ...live.map(({ name }) => keyOf(name))]);
  return firstFreeName(offer.name, (key) => taken.has(key));
}

export interface NewRun extends Pick<typeof runs.$inferInsert, "name" | "task" | "cwd" | "windowFolder" | "onDemand"> {
  runner: Runner;
  offer: Offer;
  spawner: Pick<Agent, "id" | "userId" | "name" | "owner">;
}

/** Registers the run's agent, gives it a token, and orders its runner to start it. Needs the board lock. */
export async function beginRun(broker: Broker, tx: Tx, { runner, offer, spawner, ...given }: NewRun): Promise<Run> {
  const { workspaceId, userId } = runner;
  const at = broker.clock.now();
  const actor = { workspaceId, userName: spawner.owner, at };
  const parent = await loadPrincipal(tx, runner.tokenId);
  if (!parent) throw new BrokerError("spawn_failed", `The token of runner ${runner.name} was revoked.`);
  const deadline = new Date(Math.min(at.getTime() + offer.timeout_seconds * SECOND, validUntil(parent)));

  async function register() {
    const { agent, isNew } = await enrol(tx, { workspaceId, userId, name: given.name, at });
    if (!isNew) await refuseIfPaused(tx, agent.id);
    await admit(broker, tx, agent);
    const fresh = { role: offer.role, strict: false, session: null, lastSeen: at };
    await tx.orm.update(agents).set(fresh).where(eq(agents.id, agent.id));
    agentChanged(tx, agent);
    const user = { id: userId, name: runner.owner };
    const rights = { kind: "run", scope: "agent", agentId: agent.id, parentId: runner.tokenId } as const;
    const token = await storeToken(tx, actor, { user, ...rights, expiresAt: deadline });
    return { name: agent.name, agentId: agent.id, tokenId: token.id };
  }

  const row = {
    ...given,
    ...(offer.auto_register && (await register())),
    workspaceId,
    id: await nextId(tx, workspaceId, "run"),
    ticket: randomUUID(),
    runnerId: runner.id,
    runner: runner.name,
    userId,
    profile: offer.name,
    spawnerId: spawner.id,
    spawnerUserId: spawner.userId,
    spawnedBy: spawner.name,
    status: "starting" as const,
    startedAt: at,
    deadline,
  };
  const run = only(await tx.orm.insert(runs).values(row).returning());
  await audit(tx, actor, "run.start", { id: run.id, profile: run.profile, agent: run.name, runner: run.runner });
  nudgeRunner(tx, workspaceId, runner.id);
  runChanged(tx, run);
  return run;
}
