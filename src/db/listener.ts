import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import type { Bus, Hint } from "../core/bus.ts";
import { StartupError } from "../core/errors.ts";
import type { Log } from "../core/log.ts";
import { tryHeraldLock } from "./locks.ts";
import type { Sql } from "./pool.ts";

export const HINT_CHANNEL = "agent_broker";
const CHECK_CHANNEL = "agent_broker_check";

const CHECK_TIMEOUT_MS = 3000;
const PROBE_EVERY_MS = 2000;
const PROBE_TIMEOUT_SECONDS = 2;
const RETRY_AFTER_MS = 500;

export interface HintListener {
  readonly connected: boolean;
  /** True of one instance, which speaks for all while the database is away and so cannot be asked. */
  readonly herald: boolean;
  /** Throws unless a notification sent through `sql` arrives here. A transaction pooler accepts LISTEN, and is mute. */
  verify(sql: Sql): Promise<void>;
  stop(): Promise<void>;
}

/**
 * Feeds the bus from LISTEN. Such a connection can go silent without an error, so it is probed. While it is down, and
 * once more when it is back, the bus is told to look again at everything: hints then degrade to polling.
 */
export async function startListener(url: string, bus: Bus, log: Log): Promise<HintListener> {
  const stopping = new AbortController();
  let connected = false;
  let verified = false;
  let herald = false;
  let onCheck: ((payload: string) => void) | undefined;

  function receive(channel: string, payload: string) {
    if (channel === CHECK_CHANNEL) return onCheck?.(payload);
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
      prepare: false,
      connection: { application_name: "agent-broker listener" },
      onnotify: receive,
      onclose: () => closed.abort(),
    });
    try {
      await sql`listen ${sql(HINT_CHANNEL)}; listen ${sql(CHECK_CHANNEL)}`.simple();
    } catch (error) {
      await sql.end({ timeout: 0 });
      throw error;
    }
    connected = true;
    return { sql, closed };
  }

  async function verify(sql: Sql) {
    const sent = randomUUID();
    onCheck = (payload) => {
      verified ||= payload === sent;
    };
    await sql`select pg_notify(${CHECK_CHANNEL}, ${sent})`;
    for (let waited = 0; !verified && waited < CHECK_TIMEOUT_MS; waited += 5) await sleep(5);
    if (verified) return;
    throw new StartupError(
      "LISTEN does not work: a notification sent through DATABASE_URL did not arrive. Behind a transaction pooler " +
        "such as PgBouncer, set DATABASE_DIRECT_URL to a direct connection to the same database.",
    );
  }

  /** Leaves nothing on a session until it is known to be this instance's alone. */
  async function probe(sql: Sql) {
    if (!verified) return void (await sql`select 1`);
    // Postgres then drops this session soon after the probes stop. It would otherwise keep its lock, and every
    // notification that it has not read, until TCP gives up.
    const [, [lock]] = await Promise.all([sql`set idle_session_timeout = '15s'`, tryHeraldLock(sql)]);
    herald = !!lock?.held;
  }

  async function probeUntilLost({ sql, closed }: Awaited<ReturnType<typeof connect>>) {
    const stop = () => closed.abort();
    stopping.signal.addEventListener("abort", stop);
    try {
      while (!stopping.signal.aborted) {
        await sleep(PROBE_EVERY_MS, undefined, { signal: closed.signal });
        const silence = setTimeout(() => sql.end({ timeout: 0 }), PROBE_TIMEOUT_SECONDS * 1000);
        await probe(sql).finally(() => clearTimeout(silence));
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
    get herald() {
      return herald;
    },
    verify,
    async stop() {
      stopping.abort();
      await running;
    },
  };
}
