import { createParser } from "eventsource-parser";
import type { HintKind } from "../../core/bus.ts";
import { CallError, isPassing, readAnswer, unreachable } from "./call-error.ts";

/** Something changed. `resync` means that anything may have, and comes first on every connection. */
export interface BrokerEvent {
  kind: HintKind | "resync";
  id: number | string;
}

export interface EventOptions {
  /** Ends the iteration, without an error. */
  signal?: AbortSignal | undefined;
  /** Called when the connection is lost, and for each failed try to get it back. */
  onDisconnect?: ((error: CallError) => void) | undefined;
}

/** The broker writes every 15 seconds, so a connection this silent is dead even if it looks open. */
const SILENCE_MS = 40_000;
const RETRY_MS = { first: 200, longest: 5000 };

async function* readStream(url: string, headers: Record<string, string>, signal?: AbortSignal) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  async function unlessSilent<T>(pending: Promise<T>) {
    const timer = setTimeout(hangUp, SILENCE_MS);
    return pending.finally(() => clearTimeout(timer));
  }

  signal?.addEventListener("abort", hangUp);
  try {
    const response = await unlessSilent(fetch(`${url}/api/v1/events`, { headers, signal: connection.signal }));
    if (!response.body || !response.headers.get("content-type")?.startsWith("text/event-stream")) {
      readAnswer(url, response.status, await unlessSilent(response.text()));
      return;
    }
    const events: BrokerEvent[] = [{ kind: "resync", id: 0 }];
    const parser = createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (;;) {
      const { done, value } = await unlessSilent(reader.read());
      if (done) return;
      parser.feed(value);
      // The broker writes at once, so the first `resync` also proves that no proxy holds the stream back.
      yield* events.splice(0);
    }
  } finally {
    signal?.removeEventListener("abort", hangUp);
    hangUp();
  }
}

function pause(ms: number, signal?: AbortSignal) {
  return new Promise<void>((resolve) => {
    const timer = setTimeout(end, ms);
    function end() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    }
    signal?.addEventListener("abort", end);
  });
}

/** Follows the event stream through outages. Throws what a retry cannot cure, such as a revoked token. */
export async function* followEvents(
  url: string,
  headers: Record<string, string>,
  { signal, onDisconnect }: EventOptions,
): AsyncGenerator<BrokerEvent, void> {
  for (let delay = RETRY_MS.first; !signal?.aborted; delay = Math.min(delay * 2, RETRY_MS.longest)) {
    let failure = unreachable(url);
    try {
      for await (const event of readStream(url, headers, signal)) {
        delay = RETRY_MS.first;
        yield event;
      }
    } catch (error) {
      failure = error instanceof CallError ? error : unreachable(url, error);
    }
    if (signal?.aborted) return;
    if (!isPassing(failure)) throw failure;
    onDisconnect?.(failure);
    // Spread out, so that the clients of a restarted broker do not all return at once.
    await pause(delay * (0.5 + Math.random() / 2), signal);
  }
}
