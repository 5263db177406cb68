import { BrokerError } from "../core/errors.ts";
import { limits } from "../core/limits.ts";
import { agentById } from "../features/agents/directory.ts";
import { sessionMoved } from "../features/agents/identify.ts";
import { keepOnline } from "../features/agents/last-seen.ts";
import { currentPrincipal, validUntil } from "../features/auth/authenticate.ts";
import { type Broker, perBroker } from "../features/broker.ts";
import type { Agent, Principal } from "../features/operation.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Holder {
  principal: Principal;
  agent?: Agent | undefined;
  /** The session by which the agent was found. The stream ends if the agent moves to another. */
  session?: string | undefined;
}

/** One listener on the shutdown signal serves them all: adding to an `EventTarget` costs more with each one. */
export const openStreams = perBroker(({ closing }) => {
  const ends = new Set<() => void>();
  closing.addEventListener("abort", () => {
    for (const end of ends) end();
  });
  return ends;
});

const openByToken = perBroker(() => new Map<number, number>());

function countOpen(broker: Broker, { tokenId }: Principal, change: 1 | -1) {
  const counts = openByToken(broker);
  const count = (counts.get(tokenId) ?? 0) + change;
  if (count > 0) counts.set(tokenId, count);
  else counts.delete(tokenId);
}

/** Throws unless this many more waits and streams fit. It comes before a response starts, while one can still fail. */
export function checkRoom(broker: Broker, { tokenId }: Principal, wanted = 1): void {
  const tokenFull = (openByToken(broker).get(tokenId) ?? 0) + wanted > limits.openPerToken;
  if (!tokenFull && openStreams(broker).size + wanted <= limits.openPerInstance) return;
  const [whose, most] = tokenFull ? ["token", limits.openPerToken] : ["instance", limits.openPerInstance];
  throw new BrokerError(
    "limit_reached",
    `This ${whose} is at its limit of ${most} open waits and streams. Close some, or call without wait.`,
    { retry_after_seconds: 5 },
  );
}

/** Throws if the holder has lost its token or its agent. */
export async function checkHolder(broker: Broker, { principal, agent, session }: Holder): Promise<void> {
  await currentPrincipal(broker, principal);
  if (!agent) return;
  const current = await agentById(broker, agent.id);
  if (!current) throw new BrokerError("not_registered", `A reset removed ${agent.name}. Call register again.`);
  if (session && current.session !== session) throw sessionMoved(agent.name);
}

/**
 * Looks after anything that stays open, a wait or an event stream. It keeps the agent online, and calls `onEnd` with an
 * error when the holder loses its right to it, or with none when the server shuts down. Call the result to close it.
 */
export function openStream(broker: Broker, holder: Holder, onEnd: (reason?: BrokerError) => void): () => void {
  const { bus, clock } = broker;
  const { principal, agent, session } = holder;
  const workspace = principal.workspaceId;
  const shutDown = () => onEnd();
  // A database that is away proves nothing about the token, and the check is repeated when it returns.
  const recheck = () => checkHolder(broker, holder).catch((error) => error instanceof BrokerError && onEnd(error));

  const remaining = validUntil(principal) - clock.now().getTime();
  const expiry = remaining < LONGEST_TIMER_MS ? setTimeout(recheck, remaining + 10) : undefined;
  const cleanUps = [
    bus.on({ kind: "token", workspace, id: principal.tokenId }, recheck),
    bus.on({ kind: "reset", workspace }, recheck),
    agent && session ? bus.on({ kind: "agent", workspace, id: agent.id }, recheck) : undefined,
    agent && principal.scope !== "read" ? keepOnline(broker, agent.id) : undefined,
  ];
  openStreams(broker).add(shutDown);
  countOpen(broker, principal, 1);
  // Either may have happened since the request came in.
  if (broker.closing.aborted) queueMicrotask(shutDown);
  else void recheck();

  return () => {
    if (!openStreams(broker).delete(shutDown)) return;
    countOpen(broker, principal, -1);
    clearTimeout(expiry);
    for (const cleanUp of cleanUps) cleanUp?.();
  };
}
