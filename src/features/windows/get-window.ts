import { eq } from "drizzle-orm";
import { z } from "zod";
import { wakes } from "../../../drizzle/windows.ts";
import { agentBySession } from "../agents/directory.ts";
import { callerSession } from "../agents/sessions.ts";
import type { Broker } from "../broker.ts";
import { type Agent, defineOperation } from "../operation.ts";
import { pausedPart } from "../oversight/paused.ts";
import { briefing, briefingOf } from "./briefing.ts";
import { findWindow, hookAccess, sessionId } from "./directory.ts";

async function whyAsleep({ db, clock, config }: Broker, agent: Agent, session: string) {
  const [paused, window, [count]] = await Promise.all([
    pausedPart(db, agent.id),
    findWindow(db, agent.userId, session),
    db.orm.select().from(wakes).where(eq(wakes.agentId, agent.id)),
  ]);
  if (paused) return `the ${paused} is paused`;
  if (count && count.inARow >= config.wakeLimit) return "it has reached the wake limit";
  return window?.wakeableUntil && window.wakeableUntil > clock.now() ? undefined : "its doorbell is not connected";
}

export const getWindow = defineOperation({
  name: "get_window",
  description: "For the plugin: a window's agent, and why mail would not wake it.",
  access: hookAccess,
  input: z.object({ session: sessionId }),
  output: z.object({ agent: briefing.extend({ asleep: z.string().optional() }).optional() }),
  async handler({ broker, principal }, args) {
    const session = callerSession(args);
    const agent = await agentBySession(broker, principal.userId, session);
    if (!agent || agent.leftAt) return {};
    return { agent: { ...(await briefingOf(broker, agent)), asleep: await whyAsleep(broker, agent, session) } };
  },
});
