import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type ModelRequest, type Reply, type ToolCall, wireFormats } from "./wire-formats.ts";

/**
 * What the model does in one turn: it yields tool calls, gets each result back (parsed, if it is JSON), and returns its
 * last words. Yielding a list makes the calls together. A model has no memory, so for every request the script is run
 * again from the top on that turn's results: it must make the same calls each time.
 */
export type Script = (request: ModelRequest) => Generator | AsyncGenerator;

export const call = (tool: string, input = {}): ToolCall => ({ tool, input });

function parseResult(text: string) {
  try {
    // A client may put notes of its own on the lines after a result.
    return JSON.parse(text.replace(/\n.*/s, ""));
  } catch {
    return text;
  }
}

async function nextReply(script: Script, request: ModelRequest): Promise<Reply> {
  // A request without tools is the client's own housekeeping, such as finding a title for the conversation.
  if (request.tools.length === 0) return "ok";
  const turn = script(request);
  let step = await turn.next();
  for (const results of request.results) {
    if (step.done) break;
    const parsed = results.map(parseResult);
    step = await turn.next(Array.isArray(step.value) ? parsed : parsed[0]);
  }
  return step.done ? String(step.value ?? "done") : ([step.value].flat() as ToolCall[]);
}

/** A scripted language model on loopback, which Claude Code, Codex and Gemini CLI can each talk to. */
export async function startModel(script: Script) {
  const exchanges: (ModelRequest & { reply: Reply; at: number })[] = [];
  const events = new EventEmitter().setMaxListeners(0);

  const server = createServer(async (incoming, response) => {
    const at = performance.now();
    const format = wireFormats.find(({ path }) => path.test(incoming.url ?? ""));
    if (!format) return void response.writeHead(404).end();
    const request = format.read(await json(incoming));
    const reply = await nextReply(script, request).catch((error) => `The script failed: ${error.stack}`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of format.write(reply)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
    if (request.tools.length > 0) exchanges.push({ ...request, reply, at });
    events.emit("exchange");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  /** The first exchange, past or future, that `matches`. */
  async function exchange(matches: (exchange: (typeof exchanges)[number]) => unknown, timeout = 60_000) {
    const signal = AbortSignal.timeout(timeout);
    for (;;) {
      const found = exchanges.find(matches);
      if (found) return found;
      await once(events, "exchange", { signal }).catch(() => {
        const seen = exchanges.map(({ prompt, results, reply }) => [prompt.slice(-200), results.at(-1), reply]);
        throw new Error(
          `The model never had the expected exchange. It had:\n${seen.map((s) => JSON.stringify(s)).join("\n")}`,
        );
      });
    }
  }

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    exchanges,
    exchange,
    /** The exchange in which the model ended a turn with these words. */
    said: (words: string | RegExp) => exchange(({ reply }) => typeof reply === "string" && reply.match(words)),
    stop: () => void server.close().closeAllConnections(),
  };
}
