import { and, eq, gt, not } from "drizzle-orm";
import { z } from "zod";
import { agents } from "../../../drizzle/agents.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import { type Tx, withBoard } from "../../db/transaction.ts";
import { agentChanged, selectAgents } from "../agents/directory.ts";
import { decidingSession, identify, notRegistered, sessionMoved } from "../agents/identify.ts";
import { admit, countOnline, isManaged, isPresent, onlineSince } from "../agents/roster.ts";
import { bindSession, handleSession, isHandleSession, newHandle, unbindSession } from "../agents/sessions.ts";
import type { Broker } from "../broker.ts";
import { channelsOf } from "../channels/directory.ts";
import { unreadCount } from "../inbox/mailroom.ts";
import { type Agent, defineOperation, type Identity, type Principal } from "../operation.ts";
import { reservedBy } from "../reservations/holdings.ts";
import { taskInBrief, tasksOf } from "../tasks/holdings.ts";
import { enrol, unusedName } from "./enrol.ts";
import { leave } from "./leave.ts";
import { windowHasEnded } from "./window.ts";

const TASKS_SHOWN = 50;

interface Request {
  broker: Broker;
  principal: Principal;
  identity: Identity;
}

/** The agent that the caller already is. Having lost one, or never had one, is no error when it asks for another. */
async function currentAgent({ broker, principal, identity }: Request, wantsOne: boolean) {
  const agent = await identify(broker, principal, identity).catch((error) => {
    if (wantsOne && error instanceof BrokerError && error.code === "not_registered") return undefined;
    throw error;
  });
  if (agent?.person) throw new BrokerError("validation_error", 'A person need not register. Leave out as: "me".');
  return agent;
}

async function refuseIfInUse(broker: Broker, tx: Tx, agent: Agent) {
  // The holder of a handle cannot be told from a newcomer, so a handle never blocks a name.
  if (agent.session === null || isHandleSession(agent.session)) return;
  const online = and(eq(agents.id, agent.id), isPresent, gt(agents.lastSeen, onlineSince(broker)), not(windowHasEnded));
  if ((await tx.orm.$count(agents, online)) === 0) return;
  const free = await unusedName(tx, agent.workspaceId, agent.name);
  throw new BrokerError(
    "name_in_use",
    `${agent.name} is online in another session. Choose another name, such as ${free}, or pass takeover: true.`,
    { suggestions: [free] },
  );
}

async function refuseIfManaged(tx: Tx, agent: Agent) {
  if ((await tx.orm.$count(agents, and(eq(agents.id, agent.id), isManaged))) === 0) return;
  const free = await unusedName(tx, agent.workspaceId, agent.name);
  const message = `${agent.name} is a spawned or on_demand agent. Choose another name, such as ${free}.`;
  throw new BrokerError("name_in_use", message, { suggestions: [free] });
}

/** Moves the agent to the calling session, and gives the handle that stands for that session if nothing else does. */
async function moveToSession({ broker, principal, identity }: Request, tx: Tx, agent: Agent, takeover?: boolean) {
  const deciding = decidingSession(principal, identity);
  if (deciding !== undefined && deciding === agent.session) return isHandleSession(deciding) ? identity.as : undefined;
  await refuseIfManaged(tx, agent);
  if (!takeover && identity.session !== agent.session) await refuseIfInUse(broker, tx, agent);
  if (deciding !== undefined && isHandleSession(deciding)) await unbindSession(tx, agent.userId, deciding);

  const handle = newHandle(agent.name);
  const former = await bindSession(tx, agent, identity.session ?? handleSession(handle), broker.clock.now());
  const [automatic] = former ? await selectAgents(tx, and(eq(agents.id, former.id), eq(agents.automatic, true))) : [];
  if (automatic) await leave(broker, tx, automatic);
  return identity.session === undefined ? handle : undefined;
}

export const register = defineOperation({
  name: "register",
  description:
    "Join under a name, or get your agent back after a restart or lost context: returns its channels, tasks and reservations. Omitted arguments keep their values.",
  tool: { idempotent: true, alwaysLoad: true },
  access: { scope: "agent", agent: "unresolved", pinned: true },
  input: z.object({
    name: field.name.optional().describe("Up to 32 of A-Z a-z 0-9 _ -"),
    role: field.name.optional().describe("Such as peer, worker, supervisor, product-manager, planner, developer"),
    metadata: field.metadata.optional(),
    repo: field.repo.optional().describe("Git remote"),
    strict: z.boolean().optional().describe("Enforce the role's rules"),
    takeover: z.boolean().optional().describe("Take the name from a live session"),
  }),
  output: z.object({
    name: z.string(),
    role: z.string(),
    resumed: z.boolean(),
    channels: z.array(z.string()),
    tasks: z.array(taskInBrief).describe(`Those it holds, then those assigned to it: ${TASKS_SHOWN} at most`),
    reservations: z.array(z.string()),
    online_count: z.int(),
    as: z.string().optional().describe("A handle for a session that the server cannot recognise"),
    hint: z.string().optional(),
    unread_count: z.int(),
  }),
  async handler(request, { name, takeover, ...fields }) {
    const { broker, principal, identity } = request;
    const { workspaceId, userId } = principal;
    const pinned = principal.pinnedAgentId !== null;
    const session = decidingSession(principal, identity);
    const byBareName = identity.as !== undefined && session === undefined;

    const current = await currentAgent(request, !pinned && (name !== undefined || (!!fields.role && !byBareName)));
    if (pinned && name !== undefined && keyOf(name) !== current?.key) {
      throw new BrokerError("forbidden", `This token acts only as ${current?.name}. Leave out "name".`);
    }
    const base = name ?? current?.name ?? fields.role;
    if (base === undefined) throw await notRegistered(broker.db, principal, "This session has no agent yet.");

    const { agent, isNew, role, handle } = await withBoard(broker.db, workspaceId, async (tx) => {
      const at = broker.clock.now();
      const chosen = name ?? current?.name ?? (await unusedName(tx, workspaceId, base));
      const { agent, isNew } = await enrol(tx, { workspaceId, userId, name: chosen, at });
      if (name === undefined && current && session && agent.session !== session) throw sessionMoved(agent.name);

      const staysPut = pinned || (byBareName && agent.id === current?.id && (name === undefined || !identity.session));
      const handle = staysPut ? undefined : await moveToSession(request, tx, agent, takeover);
      await admit(broker, tx, agent);
      await tx.orm
        .update(agents)
        .set({ ...fields, lastSeen: at })
        .where(eq(agents.id, agent.id));
      agentChanged(tx, agent);
      return { agent, isNew, role: fields.role ?? agent.role, handle };
    });

    const [channels, tasks, reserved, online_count, unread_count] = await Promise.all([
      channelsOf(broker.db, agent.id),
      tasksOf(broker.db, workspaceId, [agent.id], ["in_progress", "pending", "blocked"], TASKS_SHOWN),
      reservedBy(broker.db, [agent.id], broker.clock.now()),
      countOnline(broker, workspaceId),
      unreadCount(broker, agent),
    ]);
    return {
      name: agent.name,
      role,
      resumed: !isNew,
      channels,
      tasks: tasks.get(agent.id) ?? [],
      reservations: reserved.get(agent.id) ?? [],
      online_count,
      as: handle,
      hint: handle && `Pass as: "${handle}" in every call from now on.`,
      unread_count,
    };
  },
});
