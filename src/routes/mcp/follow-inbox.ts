import { openStream } from "../../dispatch/open-stream.ts";
import type { Broker } from "../../features/broker.ts";
import { unreadCount } from "../../features/inbox/mailroom.ts";
import type { Agent, Principal } from "../../features/operation.ts";

/** Calls `onMail` when an agent gets mail, and keeps it online meanwhile. */
export function followInbox(broker: Broker, principal: Principal, agent: Agent, onMail: () => void) {
  let stopped = false;
  let told = 0;

  /** For when mail may have come unannounced. If the count fails, a needless look is better than a missed one. */
  async function catchUp() {
    const before = told;
    const unread = await unreadCount(broker, agent).catch(() => 1);
    if (unread > 0 && told === before) tell();
  }
  function tell() {
    told++;
    if (!stopped) onMail();
  }

  const stopListening = broker.bus.onMail(agent, (hint) => (hint?.agents ? tell() : void catchUp()));
  // The stream that carries the notifications has an `openStream` of its own, which ends it.
  const goOffline = openStream(broker, { principal, agent }, () => {});
  function stop() {
    stopped = true;
    stopListening();
    goOffline();
  }
  return { catchUp, stop };
}
