import { limits } from "../core/limits.ts";
import { decidingSession } from "../features/agents/identify.ts";
import type { Broker } from "../features/broker.ts";
import { unreadCount } from "../features/inbox/mailroom.ts";
import type { Call, Operation, Principal } from "../features/operation.ts";
import { checkRights } from "./check-rights.ts";
import { findCaller, type Origin, readIdentity } from "./find-caller.ts";
import { readArguments } from "./read-arguments.ts";
import { type Answer, asBrokerError, shapeAnswer } from "./shape-answer.ts";
import { waitUntil } from "./wait.ts";

export interface Request extends Origin {
  operation: Operation;
  /** Absent only for a public operation. */
  principal: Principal | undefined;
  args: unknown;
  /** The longest wait that this client tolerates, in seconds. */
  maxWait?: number | undefined;
  /** Gives a signal that aborts on a hang-up or a cancellation. Only a wait asks for it, as making one is not free. */
  signal(): AbortSignal;
}

/** One call, whichever way it came in. Throws only `BrokerError`. */
export async function dispatch(broker: Broker, request: Request): Promise<Answer> {
  const { operation, principal, maxWait = limits.waitSeconds } = request;
  try {
    checkRights(operation, principal);
    const args = readArguments(operation, request.args, broker.config.maxMessageLength);
    const identity = readIdentity(request.args, request);
    const agent = principal && (await findCaller(broker, principal, identity, operation.access.agent));

    const wait: Call["wait"] = (seconds, waitFor) => {
      if (seconds <= 0 || !principal) return waitFor.look();
      const holder = { principal, agent, session: decidingSession(principal, identity) };
      return waitUntil(broker, holder, request.signal(), Math.min(seconds, maxWait), waitFor);
    };
    const result: Record<string, unknown> = await operation.handler({ broker, principal, agent, identity, wait }, args);

    if (agent) result.unread_count ??= await unreadCount(broker, agent);
    return shapeAnswer(result, operation.keep);
  } catch (error) {
    throw asBrokerError(error, broker.log, operation.name);
  }
}
