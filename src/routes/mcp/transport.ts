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
      waiting.get(message.id)?.(message);
      waiting.delete(message.id);
    },
  };
  // With no extensions and nothing to start, this attaches the server before it returns.
  void server.connect(transport);

  return (request, authInfo) => {
    const id = ++lastId;
    const answered = new Promise<JSONRPCMessage>((resolve) => {
      waiting.set(id, (answer) => resolve({ ...answer, id: request.id }));
    });
    transport.onmessage?.({ ...request, id }, { authInfo });
    // Handlers run in a later tick, so an answer that is already here is a refusal.
    return waiting.has(id) ? answered : undefined;
  };
}
