import { z } from "zod";
import { BrokerError } from "../../core/errors.ts";
import { keyOf } from "../../core/names.ts";
import { agentByName, agentNotFound } from "../agents/directory.ts";
import type { Broker } from "../broker.ts";
import type { Agent } from "../operation.ts";

export const assignee = z
  .string()
  .regex(/^\s*@?(user:|role:)?[\w-]{1,32}\s*$/i, "must be an agent's name, user:NAME, role:ROLE or none")
  .overwrite((value) => value.trim().replace(/^@/, ""));

/** Whom a task is meant for. With neither, anyone. */
export interface Target {
  agent?: Agent;
  role?: string;
}

interface Asker {
  broker: Broker;
  principal: { workspaceId: number };
  agent: Agent | undefined;
}

export async function findAgent({ broker, principal, agent }: Asker, name: string): Promise<Agent> {
  if (keyOf(name) === "me") {
    if (agent) return agent;
    throw new BrokerError("not_registered", 'This session has no agent yet, so "me" is nobody. Give a name.');
  }
  const named = await agentByName(broker, principal.workspaceId, name);
  if (!named) throw await agentNotFound(broker.db, principal.workspaceId, name, "For a role, write role:NAME.");
  return named;
}

export async function findTarget(asker: Asker, typed: string): Promise<Target> {
  if (keyOf(typed) === "none") return {};
  const role = typed.match(/^role:(.*)/i)?.[1];
  return role ? { role } : { agent: await findAgent(asker, typed) };
}
