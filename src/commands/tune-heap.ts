import type { Server } from "node:http";
import { setFlagsFromString } from "node:v8";

const MANY_CONNECTIONS = 500;

/** Fits V8's garbage collector to a broker. The settings hold for the whole process, so only `serve` makes them. */
export function tuneHeap(http: Server): void {
  // Calls that await one commit together look long-lived to V8, which would put all later ones in its old generation.
  setFlagsFromString("--no-allocation-site-pretenuring");

  // V8 lets a heap grow to four times what is in use. That is fast and cheap until thousands of open waits use much.
  let open = 0;
  const collectEarly = (early: boolean) => setFlagsFromString(`--heap-growing-percent=${early ? 10 : 0}`);
  const closed = () => open-- === MANY_CONNECTIONS && collectEarly(false);
  http.on("connection", (socket) => {
    if (++open === MANY_CONNECTIONS) collectEarly(true);
    socket.on("close", closed);
  });
}
