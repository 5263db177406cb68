import type { AuthInfo, JSONRPCMessage, JSONRPCRequest, Server, Transport } from "@modelcontextprotocol/server";

/** Gives the server's answer, or `undefined` if it turned the request away before any handler saw it. */
export type Ask = (request: JSONRPCRequest, authInfo: AuthInfo) => Promise<JSONRPCMessage> | undefined;

/**
 * Lets every client share one long-lived server, since building one costs more than serving a request. Clients choose
 * their request ids and so they collide: inside, each request goes under a number of our own.
 */
export function shareServer(server: Server): Ask {
  const waiting = new Map<unknown, (answer: JSONRPCMessage) => void>();
  let lastId = 0;

  const transport: Transport = {
    start: async () => {},
    close: async () => {},
    async send(message) {
      if (!("id" in message)) return;
      const resolve = waiting.get(message.id);
      waiting.delete(message.id);
      resolve?.(message);
    },
  };
  // What is no request at all, the server reports here at once, and never answers.
  let handingOver = false;
  server.onerror = () => handingOver && waiting.delete(lastId);
  // With no extensions and nothing to start, this attaches the server before it returns.
  void server.connect(transport);

  return (request, authInfo) => {
    const id = ++lastId;
    const answered = new Promise<JSONRPCMessage>((resolve) => {
      waiting.set(id, (answer) => resolve(Object.assign(answer, { id: request.id })));
    });
    handingOver = true;
    transport.onmessage?.({ ...request, id }, { authInfo });
    handingOver = false;
    // Handlers run in a later tick, so an answer that is already here is a refusal.
    return waiting.has(id) ? answered : undefined;
  };
}
