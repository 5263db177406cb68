import { and, eq, isNotNull, type SQL, sql } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import { users } from "../../../drizzle/auth.ts";
import { createCache } from "../../core/cache.ts";
import { BrokerError } from "../../core/errors.ts";
import { keyOf, nearNames, personName } from "../../core/names.ts";
import type { Queries } from "../../db/pool.ts";
import type { Tx } from "../../db/transaction.ts";
import { type Broker, perBroker } from "../broker.ts";
import type { Agent } from "../operation.ts";

/** Agents that match, read past the cache. Pruned ones are never found. */
export function selectAgents({ orm }: Queries, where: SQL | undefined) {
  const { id, workspaceId, userId, name, key, person, role, strict, repo, session, leftAt } = agents;
  return orm
    .select({ id, workspaceId, userId, owner: users.name, name, key, person, role, strict, repo, session, leftAt })
    .from(agents)
    .innerJoin(users, eq(users.id, userId))
    .where(and(isNotNull(key), where));
}

export const named = (workspaceId: number, name: string) =>
  and(eq(agents.workspaceId, workspaceId), eq(agents.key, keyOf(name)));

export const inSession = (userId: number, session: string) =>
  and(eq(agents.userId, userId), eq(agents.session, session));

/** Every change to an agent's row, other than to `last_seen`, must say so: caches and open waits depend on it. */
export function agentChanged(tx: Tx, agent: Pick<Agent, "id" | "workspaceId" | "name">) {
  tx.hint({ kind: "agent", workspace: agent.workspaceId, id: agent.id, name: agent.name });
}

const caches = perBroker(({ bus, db }) => {
  const byId = createCache<number, Agent>();
  bus.addCache((hint) => {
    if (!hint || hint.kind === "reset") byId.clear();
    else if (hint.kind === "agent" && hint.id) byId.delete(hint.id);
  });
  // Built once: after a restart every agent misses the cache at the same moment, and a query being built is large.
  const [scope, value] = [sql.placeholder("scope"), sql.placeholder("value")];
  const select = {
    id: selectAgents(db, eq(agents.id, value)).prepare("id"),
    key: selectAgents(db, and(eq(agents.workspaceId, scope), eq(agents.key, value))).prepare("key"),
    session: selectAgents(db, and(eq(agents.userId, scope), eq(agents.session, value))).prepare("session"),
  };
  return { byId, ids: createCache<string, number>(), select };
});

export function agentById(broker: Broker, id: number): Promise<Agent | undefined> {
  const { byId, select } = caches(broker);
  return byId.get(id, async () => (await select.id.execute({ value: id }))[0]);
}

/** A remembered id needs no hint to stay true, as it is checked against the agent it leads to. */
async function lookUp(broker: Broker, by: "key" | "session", scope: number, value: string): Promise<Agent | undefined> {
  const { ids, byId, select } = caches(broker);
  const cacheKey = `${by} ${scope} ${value}`;
  const load = async () => (await select[by].execute({ scope, value }))[0];
  const id = await ids.get(cacheKey, async () => (await load())?.id);
  if (id === undefined) return undefined;
  const agent = await agentById(broker, id);
  if (agent?.[by] === value) return agent;
  ids.delete(cacheKey);
  byId.delete(id);
  return load();
}

export const agentByName = (broker: Broker, workspaceId: number, name: string) =>
  lookUp(broker, "key", workspaceId, keyOf(name));

export const agentBySession = (broker: Broker, userId: number, session: string) =>
  lookUp(broker, "session", userId, session);

/** The error for an unknown name, with what may have been meant. */
export async function agentNotFound(queries: Queries, workspaceId: number, name: string, advice = "") {
  const all = await selectAgents(queries, eq(agents.workspaceId, workspaceId));
  const ofUser = all.filter((agent) => [keyOf(agent.owner), keyOf(personName(agent.owner))].includes(keyOf(name)));
  ofUser.sort((a, b) => Number(b.person) - Number(a.person));
  const near = nearNames(
    name,
    all.map((agent) => agent.name),
  );
  const suggestions = [...new Set([...ofUser.slice(0, 10).map((agent) => agent.name), ...near])];
  const next = suggestions.length > 0 ? `Did you mean ${suggestions.join(", ")}?` : "list_peers shows who is here.";
  return new BrokerError("agent_not_found", `Nobody is named ${name}. ${next} ${advice}`.trim(), {
    suggestions,
  });
}
