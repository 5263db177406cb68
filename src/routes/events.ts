import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import type { Hint, HintKind } from "../core/bus.ts";
import { findCaller, readIdentity } from "../dispatch/find-caller.ts";
import { checkRoom, openStream } from "../dispatch/open-stream.ts";
import { decidingSession } from "../features/agents/identify.ts";
import type { Broker } from "../features/broker.ts";
import { followMessages } from "../features/messages/follow.ts";
import type { Principal } from "../features/operation.ts";
import { startEventStream } from "./event-stream.ts";
import { type Env, requireToken } from "./guards.ts";

const forEveryone: HintKind[] = ["agent", "channel", "pause", "reservation", "reset", "state", "task"];
const forUsers: HintKind[] = ["alert", "audit", "run", "token", "user"];

function mayHear(principal: Principal, { kind, users }: Hint): boolean {
  if (forEveryone.includes(kind)) return true;
  if (!forUsers.includes(kind) || principal.pinnedAgentId !== null) return false;
  return principal.scope === "admin" || !!users?.includes(principal.userId);
}

export function eventRoutes(broker: Broker) {
  return new Hono<Env>().get("/events", requireToken(broker), async (c) => {
    const principal = c.get("principal");
    const identity = readIdentity(c.req.query(), { surface: "rest", agentHeader: c.req.header("broker-agent") });
    const agent = await findCaller(broker, principal, identity, "optional");

    checkRoom(broker, principal);
    const stream = startEventStream(c.env.outgoing, () => {
      unsubscribe();
      close();
    });
    const send = (kind: string, ids: (number | string)[]) =>
      stream.send(...ids.map((id) => JSON.stringify({ kind, id })));
    const resync = () => send("resync", [0]);
    const onMessages = followMessages(broker, principal, (ids) => send("message", ids), resync);

    const close = openStream(broker, { principal, agent, session: decidingSession(principal, identity) }, stream.end);
    const unsubscribe = broker.bus.onWorkspace(principal.workspaceId, (hint) => {
      if (!hint) resync();
      else if (hint.kind === "message") onMessages(hint);
      else if (mayHear(principal, hint)) send(hint.kind, [hint.name ?? hint.id ?? 0]);
    });
    return RESPONSE_ALREADY_SENT;
  });
}
