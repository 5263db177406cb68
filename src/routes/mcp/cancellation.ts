import { createHash } from "node:crypto";
import type { ServerResponse } from "node:http";
import { isSpecType, type RequestId } from "@modelcontextprotocol/server";
import { transaction } from "../../db/transaction.ts";
import type { Broker } from "../../features/broker.ts";
import type { Subscriber } from "../../features/inbox/subscriptions.ts";

// Every client counts its requests from zero, so a request is known by its token, its session and its id together.
const about = ({ principal }: Subscriber) =>
  ({ kind: "cancel", workspace: principal.workspaceId, id: principal.tokenId }) as const;

/** Hashed, since a client chooses the id and a hint must stay short. */
const nameOf = ({ session }: Subscriber, requestId: RequestId) =>
  createHash("sha256")
    .update(JSON.stringify([session, requestId]))
    .digest("base64url");

/** Aborts when the client hangs up, or cancels this request on any instance. */
export function abortSignal(broker: Broker, caller: Subscriber, requestId: RequestId, response: ServerResponse) {
  if (response.destroyed) return AbortSignal.abort();
  const controller = new AbortController();
  const stopListening = broker.bus.on(about(caller), (hint) => {
    if (hint?.name === nameOf(caller, requestId)) controller.abort();
  });
  response.once("close", () => {
    stopListening();
    if (!response.writableEnded) controller.abort();
  });
  return controller.signal;
}

/** Tells every instance of the cancellations among `messages`. */
export async function relayCancellations(broker: Broker, caller: Subscriber, messages: unknown[]): Promise<void> {
  const ids = messages.filter(isSpecType.CancelledNotification).flatMap(({ params }) => params.requestId ?? []);
  if (ids.length === 0) return;
  await transaction(broker.db, async (tx) => {
    for (const id of ids) tx.hint({ ...about(caller), name: nameOf(caller, id) });
  });
}
