import type { ServerResponse } from "node:http";

/** Proxies close a connection that is idle for a minute. */
const KEEP_ALIVE_MS = 15_000;

/** A reader this far behind is cut off. It reconnects, and catches up by id. */
const MOST_BUFFERED_BYTES = 1024 * 1024;

/** Starts a server-sent event stream on a response. `onClose` runs once, whichever side ends it. */
export function startEventStream(response: ServerResponse, onClose: () => void) {
  function write(text: string) {
    if (response.writableEnded) return;
    if (response.writableLength > MOST_BUFFERED_BYTES) response.destroy();
    else response.write(text);
  }

  response.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-store",
    "x-accel-buffering": "no",
  });
  write(": open\n\n");
  const keepAlive = setInterval(write, KEEP_ALIVE_MS, ": keep-alive\n\n");
  const closed = () => {
    clearInterval(keepAlive);
    onClose();
  };
  if (response.destroyed) queueMicrotask(closed);
  else response.once("close", closed);

  return {
    send: (...json: string[]) => write(json.map((data) => `data: ${data}\n\n`).join("")),
    end: () => void response.end(),
  };
}
