import { ResourceNotFoundError } from "@modelcontextprotocol/server";
import { shapeAnswer } from "../../dispatch/shape-answer.ts";
import { agentByName } from "../../features/agents/directory.ts";
import { ownAgentNames } from "../../features/agents/identify.ts";
import type { Broker } from "../../features/broker.ts";
import { peekInbox } from "../../features/inbox/peek.ts";
import type { Agent, Principal } from "../../features/operation.ts";

const mimeType = "application/json";
const inboxUri = (name: string) => `broker://agents/${name}/inbox`;

export const inboxTemplate = {
  name: "inbox",
  uriTemplate: inboxUri("{name}"),
  description: "The unread messages of one of your agents. Reading it consumes nothing.",
  mimeType,
};

/** The agent whose inbox `uri` is, if the caller may read it. Being an admin is not enough. */
export async function findInbox(broker: Broker, principal: Principal, uri: string): Promise<Agent | undefined> {
  const name = /^broker:\/\/agents\/([\w-]{1,32})\/inbox$/.exec(uri)?.[1];
  const agent = name === undefined ? undefined : await agentByName(broker, principal.workspaceId, name);
  const { userId, pinnedAgentId } = principal;
  return agent?.userId === userId && (pinnedAgentId ?? agent.id) === agent.id ? agent : undefined;
}

export async function requireInbox(broker: Broker, principal: Principal, uri: string): Promise<Agent> {
  const agent = await findInbox(broker, principal, uri);
  if (agent) return agent;
  throw new ResourceNotFoundError(uri, "That is not the inbox of one of your agents. See resources/list.");
}

export async function listInboxes(broker: Broker, principal: Principal) {
  const names = await ownAgentNames(broker.db, principal);
  return { resources: names.map((name) => ({ name: `${name}'s inbox`, uri: inboxUri(name), mimeType })) };
}

export async function readInbox(broker: Broker, principal: Principal, uri: string) {
  const { json } = shapeAnswer(await peekInbox(broker, await requireInbox(broker, principal, uri)));
  return { contents: [{ uri, mimeType, text: json }] };
}
