import {
  type BaseContext,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  ProtocolError,
  Server,
  type ServerContext,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { version } from "../../core/version.ts";
import { asBrokerError } from "../../dispatch/shape-answer.ts";
import type { Broker } from "../../features/broker.ts";
import { type Subscriber, unsubscribe } from "../../features/inbox/subscriptions.ts";
import { prompts } from "../../features/index.ts";
import { callTool } from "./call-tool.ts";
import { type Era, modernRevision } from "./era.ts";
import { exchangeOf } from "./exchange.ts";
import { instructions } from "./instructions.ts";
import { inboxTemplate, listInboxes, readInbox } from "./resources.ts";
import { subscribeTo } from "./subscriptions.ts";
import { tools } from "./tool-list.ts";

// With `listChanged`, Claude Code drops the tools from a conversation after a short outage.
const capabilities = {
  tools: { listChanged: false },
  prompts: { listChanged: false },
  resources: { listChanged: false, subscribe: true },
};

/** An SDK server speaks one era, which it otherwise learns only from a transport made for a single request. */
class EraServer extends Server {
  constructor(era: Era) {
    const supportedProtocolVersions = era === "modern" ? [modernRevision] : SUPPORTED_PROTOCOL_VERSIONS;
    super({ name: "agent-broker", version }, { capabilities, instructions, supportedProtocolVersions });
    if (era === "modern") this._negotiatedProtocolVersion = modernRevision;
  }

  /** The SDK's own copies the context three times, to add logging, sampling and elicitation. No handler here uses them. */
  protected override buildContext(context: BaseContext) {
    return context as ServerContext;
  }
}

function getPrompt(name: string) {
  const prompt = prompts.find((candidate) => candidate.name === name);
  if (!prompt) throw new ProtocolError(INVALID_PARAMS, `No prompt is named ${name.slice(0, 64)}. See prompts/list.`);
  const { description, text } = prompt;
  return { description, messages: [{ role: "user" as const, content: { type: "text" as const, text } }] };
}

/** Holds no state about any client: all that a handler knows comes with the request. */
export function createServer(broker: Broker, era: Era): Server {
  /** The SDK sends a thrown error's text to the client, and a database error's text holds SQL. */
  const guarded = <Result>(context: ServerContext, work: (caller: Subscriber) => Promise<Result>) =>
    work(exchangeOf(context).caller).catch((error) => {
      if (error instanceof ProtocolError) throw error;
      const failure = asBrokerError(error, broker.log, context.mcpReq.method);
      throw new ProtocolError(INTERNAL_ERROR, failure.message, failure.toJSON());
    });

  const server = new EraServer(era);
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", (request, context) => callTool(broker, request, context));

  server.setRequestHandler("prompts/list", () => ({
    prompts: prompts.map(({ name, description }) => ({ name, description })),
  }));
  server.setRequestHandler("prompts/get", ({ params }) => getPrompt(params.name));

  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [inboxTemplate] }));
  server.setRequestHandler("resources/list", (_request, context) =>
    guarded(context, ({ principal }) => listInboxes(broker, principal)),
  );
  server.setRequestHandler("resources/read", ({ params }, context) =>
    guarded(context, ({ principal }) => readInbox(broker, principal, params.uri)),
  );
  server.setRequestHandler("resources/subscribe", ({ params }, context) =>
    guarded(context, (caller) => subscribeTo(broker, caller, params.uri).then(() => ({}))),
  );
  server.setRequestHandler("resources/unsubscribe", ({ params }, context) =>
    guarded(context, (caller) => unsubscribe(broker, caller, params.uri).then(() => ({}))),
  );
  return server;
}
