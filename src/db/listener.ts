import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import type { Bus, Hint } from "../core/bus.ts";
import type { Log } from "../core/log.ts";

export const HINT_CHANNEL = "agent_broker";

const PROBE_EVERY_MS = 2000;
const PROBE_TIMEOUT_SECONDS = 2;
const RETRY_AFTER_MS = 500;

export interface HintListener {
  readonly connected: boolean;
  stop(): Promise<void>;
}

/**
 * Feeds the bus from LISTEN. Such a connection can go silent without an error, so it is probed. While it is down, and
 * once more when it is back, the bus is told to look again at everything: hints then degrade to polling.
 */
export async function startListener(url: string, bus: Bus, log: Log): Promise<HintListener> {
  const stopping = new AbortController();
  let connected = false;

  function receive(_channel: string, payload: string) {
    try {
      bus.publish(JSON.parse(payload) as Hint);
    } catch (err) {
      log.error({ err }, "a notification could not be handled");
    }
  }

  async function connect() {
    const closed = new AbortController();
    const sql = postgres(url, {
      max: 1,
      max_lifetime: null,
      connect_timeout: PROBE_TIMEOUT_SECONDS * 2,
      query_timeout: PROBE_TIMEOUT_SECONDS * 2,
      fetch_types: false,
      connection: { application_name: "agent-broker listener" },
      onnotify: receive,
      onclose: () => closed.abort(),
    });
    try {
      await sql`listen ${sql(HINT_CHANNEL)}`;
    } catch (error) {
      await sql.end({ timeout: 0 });
      throw error;
    }
    connected = true;
    return { sql, closed };
  }

  async function probeUntilLost({ sql, closed }: Awaited<ReturnType<typeof connect>>) {
    const stop = () => closed.abort();
    stopping.signal.addEventListener("abort", stop);
    try {
      while (!stopping.signal.aborted) {
        await sleep(PROBE_EVERY_MS, undefined, { signal: closed.signal });
        const silence = setTimeout(() => sql.end({ timeout: 0 }), PROBE_TIMEOUT_SECONDS * 1000);
        await sql`select 1`.finally(() => clearTimeout(silence));
      }
    } catch {
      if (!stopping.signal.aborted) log.warn("the listener lost its connection");
    }
    connected = false;
    stopping.signal.removeEventListener("abort", stop);
    await sql.end({ timeout: 0 });
  }

  async function keepListening(first: Awaited<ReturnType<typeof connect>>) {
    await probeUntilLost(first);
    while (!stopping.signal.aborted) {
      const connection = await connect().catch(() => undefined);
      bus.resync();
      if (connection) {
        log.info("the listener is connected again");
        await probeUntilLost(connection);
      } else await sleep(RETRY_AFTER_MS, undefined, { signal: stopping.signal }).catch(() => {});
    }
  }

  const running = keepListening(await connect());
  return {
    get connected() {
      return connected;
    },
    async stop() {
      stopping.abort();
      await running;
    },
  };
}
