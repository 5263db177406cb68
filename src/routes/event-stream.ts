import type { ServerResponse } from "node:http";
import { limits } from "../core/limits.ts";

/** Proxies close a connection that is idle for a minute. */
const KEEP_ALIVE_MS = 15_000;

/** Starts a server-sent event stream on a response. `onClose` runs once, whichever side ends it. */
export function startEventStream(response: ServerResponse, onClose: () => void) {
  function write(text: string) {
    if (response.writableEnded) return;
    // A reader that is far behind is cut off. It reconnects, and catches up by id.
    if (response.writableLength > limits.streamBufferBytes) response.destroy();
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
