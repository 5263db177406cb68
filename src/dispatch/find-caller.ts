import { z } from "zod";
import { BrokerError } from "../core/errors.ts";
import { limits } from "../core/limits.ts";
import { identify, notRegistered } from "../features/agents/identify.ts";
import { markSeen } from "../features/agents/last-seen.ts";
import { callerSession } from "../features/agents/sessions.ts";
import type { Broker } from "../features/broker.ts";
import type { Access, Agent, Identity, Principal } from "../features/operation.ts";
import { coerce, isRecord } from "./coerce.ts";

const sessionPart = z.string().min(1).max(limits.sessionId);
const callerArgument = z.object({ session: sessionPart, sub: sessionPart.or(z.literal("")).nullish() });

/** What the transport knows of the caller. */
export interface Origin {
  surface: Identity["surface"];
  /** The `Broker-Agent` header. */
  agentHeader?: string | undefined;
  /** `codex:<thread>` or `mcp:<session id>`. */
  session?: string | undefined;
}

function readCaller(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  const { data } = callerArgument.safeParse(coerce(value, { type: "object" }));
  if (!data) throw new BrokerError("validation_error", '"_caller" must be {session, sub?}, each a short string.');
  return callerSession(data);
}

export function readIdentity(args: unknown, origin: Origin): Identity {
  const given = isRecord(args) ? args : {};
  const as = (given.as === "" ? undefined : given.as) ?? (origin.agentHeader || undefined);
  if (as !== undefined && (typeof as !== "string" || !/^[\w@:~-]{1,64}$/.test(as))) {
    throw new BrokerError("validation_error", '"as" must be the name of an agent, or the handle that register gave.');
  }
  const session = readCaller(given._caller) ?? origin.session;
  if (session !== undefined && !/^[ -~]{1,420}$/.test(session)) {
    throw new BrokerError("validation_error", "A session id must be short, printable ASCII.");
  }
  return { as, session, surface: origin.surface };
}

/** The calling agent, for which the call counts as a heartbeat unless the token may change nothing. */
export async function findCaller(broker: Broker, principal: Principal, identity: Identity, need: Access["agent"]) {
  if (need === "unresolved") return undefined;
  const agent: Agent | undefined = await identify(broker, principal, identity);
  if (!agent && need === "required") throw await notRegistered(broker.db, principal, "This session has no agent yet.");
  if (agent && principal.scope !== "read") await markSeen(broker, agent);
  return agent;
}
