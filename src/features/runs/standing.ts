import { eq } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import { BrokerError } from "../../core/errors.ts";
import { keyOf } from "../../core/names.ts";
import type { Queries } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import { agentChanged, selectAgents } from "../agents/directory.ts";
import { admit } from "../agents/roster.ts";
import type { Broker } from "../broker.ts";
import { enrol } from "../presence/enrol.ts";
import { leave } from "../presence/leave.ts";
import type { Offer } from "./protocol.ts";
import { liveRuns } from "./records.ts";
import type { Runner } from "./runners.ts";

// An `on_demand` profile's agent stays registered between runs: it is standing on its runner.

type Place = Pick<Runner, "id" | "workspaceId" | "userId">;

export const standingAgents = (queries: Queries, runnerId: number) =>
  selectAgents(queries, eq(agents.standingOn, runnerId));

/** Makes the runner's standing agents those of `offers`, and says of each offer why not, if so. Needs the board lock. */
export async function placeStandingAgents(broker: Broker, tx: Tx, runner: Place, offers: Offer[]) {
  const { workspaceId, userId } = runner;
  const [standing, live] = [await standingAgents(tx, runner.id), await liveRuns(tx, workspaceId)];

  for (const agent of standing) {
    if (offers.some(({ name, on_demand }) => on_demand && keyOf(name) === agent.key)) continue;
    await tx.orm.update(agents).set({ standingOn: null }).where(eq(agents.id, agent.id));
    if (!live.some(({ agentId }) => agentId === agent.id)) await leave(broker, tx, agent);
  }

  async function place({ name, role }: Offer) {
    const { agent } = await enrol(tx, { workspaceId, userId, name, at: broker.clock.now() });
    const isOurs =
      standing.some(({ id }) => id === agent.id) ||
      live.some(({ agentId, runnerId }) => agentId === agent.id && runnerId === runner.id);
    if (!isOurs && !agent.leftAt) throw new BrokerError("name_in_use", `${name} is in use.`);
    await admit(broker, tx, agent);
    await tx.orm.update(agents).set({ standingOn: runner.id, role, session: null }).where(eq(agents.id, agent.id));
    agentChanged(tx, agent);
  }

  const placed: Runner["profiles"] = [];
  for (const offer of offers) {
    try {
      if (offer.on_demand) await place(offer);
      placed.push(offer);
    } catch (error) {
      if (!(error instanceof BrokerError) || error.code === "limit_reached") throw error;
      placed.push({ ...offer, unplaced: `on_demand needs the name ${offer.name}, which another agent has` });
    }
  }
  return placed;
}
