import { limits } from "../core/limits.ts";
import { decidingSession } from "../features/agents/identify.ts";
import type { Broker } from "../features/broker.ts";
import { unreadCount } from "../features/inbox/mailroom.ts";
import type { Call, Operation, Principal } from "../features/operation.ts";
import { checkRights } from "./check-rights.ts";
import { findCaller, type Origin, readIdentity } from "./find-caller.ts";
import { recordCall, recordFailure } from "./metrics.ts";
import { checkRoom } from "./open-stream.ts";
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
  const startedAt = performance.now();
  let mayWait = false;
  try {
    checkRights(operation, principal);
    const args = readArguments(operation, request.args, broker.config.maxMessageLength);
    const identity = readIdentity(request.args, request);
    const agent = principal && (await findCaller(broker, principal, identity, operation.access.agent));

    const wait: Call["wait"] = (seconds, waitFor) => {
      if (seconds <= 0 || !principal) return waitFor.look();
      checkRoom(broker, principal);
      mayWait = true;
      const holder = { principal, agent, session: decidingSession(principal, identity) };
      return waitUntil(broker, holder, request.signal(), Math.min(seconds, maxWait), waitFor);
    };
    const result: Record<string, unknown> = await operation.handler({ broker, principal, agent, identity, wait }, args);

    if (agent) result.unread_count ??= await unreadCount(broker, agent);
    const answer = shapeAnswer(result, operation.keep);
    recordCall(broker, operation, mayWait ? undefined : startedAt);
    return answer;
  } catch (error) {
    const failure = asBrokerError(error, broker.log, operation.name);
    recordFailure(broker, failure, operation.name);
    throw failure;
  }
}
