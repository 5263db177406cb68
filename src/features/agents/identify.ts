import { and, eq } from "drizzle-orm";
import { agents, displacedSessions } from "../../../drizzle/agents.ts";
import { BrokerError } from "../../core/errors.ts";
import { keyOf, personName } from "../../core/names.ts";
import type { Queries } from "../../db/pool.ts";
import type { Broker } from "../broker.ts";
import type { Agent, Identity, Principal } from "../operation.ts";
import { agentById, agentByName, agentBySession, selectAgents } from "./directory.ts";
import { handleName, handleSession, isHandle } from "./sessions.ts";

/** The session by which a caller is known, if any. A pinned token or a bare name goes by none. */
export function decidingSession(principal: Principal, { as, session }: Identity): string | undefined {
  if (principal.pinnedAgentId !== null) return undefined;
  if (as === undefined) return session;
  return isHandle(as) ? handleSession(as) : undefined;
}

/** The names of a user's agents, those that have not left first. */
export async function ownAgentNames(queries: Queries, principal: Principal): Promise<string[]> {
  const { userId, pinnedAgentId } = principal;
  const mine = pinnedAgentId === null ? eq(agents.userId, userId) : eq(agents.id, pinnedAgentId);
  const own = await selectAgents(queries, and(mine, eq(agents.person, false)));
  return own.sort((a, b) => Number(!!a.leftAt) - Number(!!b.leftAt) || a.id - b.id).map((agent) => agent.name);
}

export async function notRegistered(queries: Queries, principal: Principal, cause: string): Promise<BrokerError> {
  const own = (await ownAgentNames(queries, principal)).slice(0, 20);
  const listed = own.length > 0 ? ` Your user's agents: ${own.join(", ")}. If you are one, pass its name in "as".` : "";
  return new BrokerError("not_registered", `${cause} Call register with a name.${listed}`, { agents: own });
}

export const sessionMoved = (name: string) =>
  new BrokerError(
    "not_registered",
    `The name ${name} moved to another session, which registered it. Call register with a different name.`,
  );

async function pinnedAgent(broker: Broker, id: number, as: string | undefined) {
  const agent = await agentById(broker, id);
  if (!agent) throw new BrokerError("not_registered", "This token's agent no longer exists. Create a new token.");
  if (as !== undefined && keyOf(handleName(as).replace(/^@/, "")) !== agent.key) {
    throw new BrokerError("forbidden", `This token acts only as ${agent.name}. Leave out "as".`);
  }
  return agent;
}

async function namedAgent(broker: Broker, principal: Principal, as: string, surface: Identity["surface"]) {
  const name = keyOf(as) === "me" ? personName(principal.userName) : as.replace(/^@/, "");
  const agent = await agentByName(broker, principal.workspaceId, name);
  if (!agent) throw await notRegistered(broker.db, principal, `No agent is named ${name}.`);
  if (agent.userId !== principal.userId) {
    throw new BrokerError("forbidden", `${agent.name} belongs to another user. Act as an agent of your own.`);
  }
  if (agent.person && surface !== "rest") {
    throw new BrokerError("forbidden", "An agent cannot act as its user. Register, and act under your own name.");
  }
  return agent;
}

async function sessionAgent(broker: Broker, principal: Principal, session: string) {
  const agent = await agentBySession(broker, principal.userId, session);
  if (agent) return agent;
  const [displaced] = await broker.db.orm
    .select()
    .from(displacedSessions)
    .where(and(eq(displacedSessions.userId, principal.userId), eq(displacedSessions.session, session)));
  if (displaced) throw sessionMoved(displaced.agent);
  return undefined;
}

/** Which agent is calling, or nothing if the request does not say. It is never guessed. */
export async function identify(broker: Broker, principal: Principal, identity: Identity): Promise<Agent | undefined> {
  const { as } = identity;
  if (principal.pinnedAgentId !== null) return pinnedAgent(broker, principal.pinnedAgentId, as);
  if (as !== undefined && !isHandle(as)) return namedAgent(broker, principal, as, identity.surface);

  const session = decidingSession(principal, identity);
  const agent = session === undefined ? undefined : await sessionAgent(broker, principal, session);
  if (agent || as === undefined) return agent;
  // A handle with another user's name in it is refused as that name would be.
  await namedAgent(broker, principal, handleName(as), identity.surface);
  throw await notRegistered(broker.db, principal, `The handle ${as} is not in use.`);
}
