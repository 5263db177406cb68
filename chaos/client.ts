import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Arguments, CallError, type OperationName, type Result } from "../src/clients/sdk/index.ts";
import type { Span } from "./history.ts";
import type { Random } from "./random.ts";

/** Longer than any wait that the workload asks for. */
const PATIENCE_MS = 45_000;

/** What lies between all clients and the instances. */
export interface Network {
  ports: number[];
  /** How many reasons there are now to lose one response in three. */
  lossy: number;
  retries: number;
  dropped: number;
  /** Aborted when the run is over. */
  over: AbortSignal;
}

export type Client = ReturnType<typeof createClient>;

/** Over MCP as a 2025 client without a session, or over REST. */
function encode(mcp: boolean, name: string, args: object) {
  if (!mcp) return { path: `/api/v1/${name}`, body: args };
  return { path: "/mcp", body: { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } } };
}

function decode(body: string) {
  const answer = JSON.parse(body);
  return answer.jsonrpc && answer.result ? JSON.parse(answer.result.content[0].text) : answer;
}

/** A client as the docs advise: after `unavailable` or no answer it repeats the call, on either instance. */
export function createClient(network: Network, random: Random, token: string, { as = "", mcp = false } = {}) {
  const agent = new Agent({ keepAlive: true });
  network.over.addEventListener("abort", () => agent.destroy());
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", "broker-agent": as };

  let port = random.pick(network.ports);

  function post({ path, body }: ReturnType<typeof encode>) {
    const target = { host: "127.0.0.1", port, path, method: "POST" };
    return new Promise<string>((resolve, reject) => {
      const sent = request({ ...target, agent, headers, timeout: PATIENCE_MS }, (response) => {
        if (network.lossy === 0 || !random.chance(1 / 3)) return text(response).then(resolve, reject);
        network.dropped++;
        response.destroy();
        reject(new Error("dropped"));
      });
      sent.on("timeout", () => sent.destroy()).on("error", reject);
      sent.end(JSON.stringify(body));
    });
  }

  /** Adds to `tries` every attempt that the broker did not itself refuse. */
  async function call<Name extends OperationName>(name: Name, args: Arguments<Name>, tries?: Span[]) {
    for (;;) {
      network.over.throwIfAborted();
      if (random.chance(0.02)) port = random.pick(network.ports);
      const start = performance.now();
      const body = await post(encode(mcp, name, args)).catch(() => undefined);
      const answer = body && decode(body);
      if (!answer?.error) tries?.push({ start, end: performance.now() });
      if (answer && !answer.error) return answer as Result<Name>;
      if (answer && answer.error.code !== "unavailable") throw new CallError(answer.error);
      network.retries++;
      port = random.pick(network.ports);
      await sleep(random.between(20, 300));
    }
  }
  return { name: as, call };
}
