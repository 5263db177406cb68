import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { createMcpHandler, isSpecType, type JSONRPCRequest } from "@modelcontextprotocol/server";
import type { Context } from "hono";
import { BrokerError } from "../../core/errors.ts";
import { limits } from "../../core/limits.ts";
import { spendRequests } from "../../dispatch/rate-limit.ts";
import type { Broker } from "../../features/broker.ts";
import type { Subscriber } from "../../features/inbox/subscriptions.ts";
import { startEventStream } from "../event-stream.ts";
import type { Env } from "../guards.ts";
import { abortSignal, relayCancellations } from "./cancellation.ts";
import { modernRevision, plainRequest } from "./era.ts";
import { carry } from "./exchange.ts";
import { listen } from "./listen.ts";
import { createServer } from "./server.ts";
import { callerOf, issueSession } from "./sessions.ts";
import { type Ask, shareServer } from "./transport.ts";

const asJson = { headers: { "content-type": "application/json" } };

function parse(text: string): { method?: unknown } | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Answers `POST /mcp`. Everyday requests go to a long-lived server, and the rest to the SDK's own HTTP entry. */
export function postHandler(broker: Broker) {
  const shared = {
    legacy: shareServer(createServer(broker, "legacy")),
    modern: shareServer(createServer(broker, "modern")),
  };
  const sdkEntry = createMcpHandler(({ era }) => createServer(broker, era));

  /**
   * As JSON, unless the call begins to wait: then as an event stream, whose keep-alives hold the connection open. The
   * route is done once the stream starts, so that a sleeping wait does not keep all of it in memory.
   */
  function askShared({ incoming, outgoing }: HttpBindings, caller: Subscriber, ask: Ask, request: JSONRPCRequest) {
    const { id } = request;
    let stream: ReturnType<typeof startEventStream> | undefined;
    let signal: AbortSignal | undefined;
    let respond: (response: Response) => void;
    function startWait() {
      if (incoming.headers.accept?.includes("text/event-stream")) {
        stream ??= startEventStream(outgoing, () => {});
        respond(RESPONSE_ALREADY_SENT);
      }
      signal ??= abortSignal(broker, caller, id, outgoing);
      return signal;
    }

    const response = new Promise<Response>((resolve) => {
      respond = resolve;
    });
    const asked = ask(request, carry({ caller, headers: incoming.headers, startWait }))?.then((answer) => {
      if (!stream) return respond(new Response(JSON.stringify(answer), asJson));
      // A client that has cancelled has forgotten the request, and would report an answer as an error.
      if (!signal?.aborted) stream.send(JSON.stringify(answer));
      stream.end();
    });
    return asked && response;
  }

  /** Notifications, batches, `subscriptions/listen`, and whatever is malformed. */
  async function askSdkEntry(c: Context<Env>, caller: Subscriber, text: string, body: unknown) {
    const { incoming, outgoing } = c.env;
    const { url, method, headers, signal } = c.req.raw;
    const request = new Request(url, { method, headers, signal, body: text });
    if (isSpecType.SubscriptionsListenRequest(body)) {
      return listen(broker, caller.principal, body, { request, response: outgoing });
    }

    const messages = [body].flat();
    if (messages.length > limits.mcpBatch) {
      throw new BrokerError("too_large", `A batch holds at most ${limits.mcpBatch} messages. Split it.`);
    }
    if (messages.length > 1) spendRequests(broker, caller.principal.tokenId, messages.length - 1);
    await relayCancellations(broker, caller, messages);
    const authInfo = carry({
      caller,
      headers: incoming.headers,
      startWait: (id) => abortSignal(broker, caller, id, outgoing),
    });
    return sdkEntry.fetch(request, { authInfo });
  }

  return async (c: Context<Env>): Promise<Response> => {
    const { headers } = c.env.incoming;
    const caller = callerOf(c);
    const text = await c.req.text();
    const body = parse(text);
    if (body?.method === "initialize" && headers["mcp-protocol-version"] !== modernRevision) {
      issueSession(c.env.outgoing);
    }
    const plain = plainRequest(body, headers);
    const answer = plain && askShared(c.env, caller, shared[plain.era], plain.request);
    return answer ?? askSdkEntry(c, caller, text, body);
  };
}
