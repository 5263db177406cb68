import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { z } from "zod";
import { readConfig } from "../../src/core/config.ts";
import { createLog } from "../../src/core/log.ts";
import { openStreams } from "../../src/dispatch/open-stream.ts";
import { operationNamed } from "../../src/features/index.ts";
import { type RunningServer, startServer } from "../../src/server.ts";
import { createDatabase } from "./database.ts";

export const ADMIN_TOKEN = "an-admin-token-for-the-tests";
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const addedByDispatcher = z.object({ unread_count: z.int().optional(), more: z.boolean().optional() });

/** Calls operations over REST. `base` is added to the arguments of every call. */
export function restCaller(url: () => string, token: string | undefined, base = {}) {
  async function raw(operation: string, args = {}, init: RequestInit = {}) {
    const response = await fetch(`${url()}/api/v1/${operation}`, {
      method: "POST",
      body: JSON.stringify({ ...base, ...args }),
      ...init,
      headers: {
        "content-type": "application/json",
        ...(token && { authorization: `Bearer ${token}` }),
        ...init.headers,
      },
    });
    return { status: response.status, headers: response.headers, body: await response.json() };
  }
  return {
    token,
    raw,
    /** The result of a call that must succeed, checked against the operation's declared output. */
    async call(operation: string, args = {}, init: RequestInit = {}) {
      const { body } = await raw(operation, args, init);
      if (body.error)
        throw Object.assign(new Error(`${operation}: ${JSON.stringify(body.error)}`), { error: body.error });
      addedByDispatcher.extend(operationNamed.get(operation).output.shape).strict().parse(body);
      return body;
    },
    /** The `error` of a call that must fail. */
    async fail(operation: string, args = {}) {
      const { body } = await raw(operation, args);
      expect(body, `${operation} should fail`).toHaveProperty("error");
      return body.error;
    },
  };
}

interface Options {
  instances?: number;
  env?: Record<string, string>;
  /** Instead of a fresh database, such as one behind a proxy. */
  databaseUrl?: string;
}

/** Real servers on a database of their own, sharing a clock that tests can move. The caller stops them. */
export async function launchBroker({ instances = 1, env = {}, databaseUrl }: Options = {}) {
  const url = databaseUrl ?? (await createDatabase()).url;
  let offset = 0;
  const clock = { now: () => new Date(Date.now() + offset) };
  const logs: string[] = [];
  const log = createLog("debug", {
    write(line) {
      logs.push(line);
      if (JSON.parse(line).level >= 50) console.error(line);
    },
  });
  const start = (settings = {}) => {
    const defaults = { PORT: "0", BROKER_ADMIN_TOKEN: ADMIN_TOKEN, BROKER_RATE_LIMIT: "0" };
    return startServer({ ...readConfig({ ...defaults, ...env, ...settings }), databaseUrl: url }, { clock, log });
  };
  const servers: RunningServer[] = await Promise.all(Array.from({ length: instances }, () => start()));

  /** A token's holder, on one instance. */
  function withToken(token: string | undefined, instance = 0) {
    const address = () => servers[instance].url;
    const as = (name: string) => ({ ...restCaller(address, token, { as: name }), name });
    return {
      ...restCaller(address, token),
      as,
      /** The same token on another instance. */
      on: (other: number) => withToken(token, other),
      /** A client window, known as the plugin makes it known. */
      session: (session: string, sub?: string) => restCaller(address, token, { _caller: { session, sub } }),
      /** Registers an agent, and calls as it. */
      async agent(name: string, args = {}) {
        await restCaller(address, token).call("register", { name, ...args });
        return as(name);
      },
    };
  }

  function workspaceOf(token: string, name: string) {
    const admin = withToken(token);
    return {
      name,
      admin,
      /** A new token for a user, who is created if new. */
      user: async (user: string, args = {}) => withToken((await admin.call("create_token", { user, ...args })).token),
    };
  }

  const first = workspaceOf(ADMIN_TOKEN, "default");
  let workspaces = 0;
  return {
    ...first,
    servers,
    clock,
    logs,
    databaseUrl: url,
    withToken,
    get url() {
      return servers[0].url;
    },
    get sql() {
      return servers[0].broker.db.sql;
    },
    /** A new, empty workspace: far cheaper for a test than servers of its own. */
    async workspace() {
      const name = `workspace-${++workspaces}`;
      return workspaceOf((await first.admin.call("create_workspace", { name })).token, name);
    },
    /** Moves the clock, and nothing else. */
    skip(ms: number) {
      offset += ms;
    },
    /** Moves the clock, and runs every instance's chores. */
    async advance(ms: number) {
      offset += ms;
      for (const server of servers) await server.runChores();
    },
    /** Stops an instance and starts it again on the same port, after `meanwhile`. */
    async restart(instance = 0, { settings = {}, meanwhile = async () => {} } = {}) {
      const { port } = new URL(servers[instance].url);
      await servers[instance].stop();
      await meanwhile();
      servers[instance] = await start({ PORT: port, ...settings });
    },
    /** Resolves once an instance has exactly this many waits and streams open. */
    untilOpen: (count: number, instance = 0) =>
      expect.poll(() => openStreams(servers[instance].broker).size, { interval: 5, timeout: 10_000 }).toBe(count),
    stop: async () => void (await Promise.all(servers.map((server) => server.stop()))),
  };
}

export type TestBroker = Awaited<ReturnType<typeof launchBroker>>;

/** Servers for the current test alone. */
export async function startBroker(options?: Options): Promise<TestBroker> {
  const broker = await launchBroker(options);
  onTestFinished(broker.stop);
  return broker;
}

/** Servers for a whole file, usable inside its tests. Each test takes a `workspace()` of its own. */
export function useBroker(options?: Options): TestBroker {
  let broker: TestBroker;
  beforeAll(async () => {
    broker = await launchBroker(options);
  });
  afterAll(() => broker.stop());
  return new Proxy({} as TestBroker, { get: (_target, key) => broker[key] });
}
