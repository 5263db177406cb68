import { refresh } from "./live.ts";
import { clientFor, noticeRefusal } from "./session.ts";
import { createStore } from "./store.ts";

export const connected = createStore(false);

/**
 * Turns the broker's hints into refreshes, until the result is called. A hidden tab lets go of its stream: over
 * HTTP/1.1 a browser has six connections to a host for all its tabs.
 */
export function followEvents(token: string) {
  let stream = new AbortController();
  async function follow() {
    stream.abort();
    stream = new AbortController();
    if (document.hidden) return;
    const events = clientFor(token).events({ signal: stream.signal, onDisconnect: () => connected.set(false) });
    try {
      for await (const { kind } of events) {
        if (kind === "resync") connected.set(true);
        refresh(kind === "resync" || kind === "reset" ? undefined : kind);
      }
    } catch (error) {
      connected.set(false);
      noticeRefusal(error, token);
    }
  }
  document.addEventListener("visibilitychange", follow);
  void follow();
  return () => {
    document.removeEventListener("visibilitychange", follow);
    stream.abort();
    connected.set(false);
  };
}
