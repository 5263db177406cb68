import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import type { Pace } from "./measure.ts";

/** A file in bench/scenarios exports one of these as its default, and is selected by the file's name. */
export type Scenario = (stage: Stage) => Promise<void>;

export type Stage = ReturnType<typeof openStage>;

export interface StageOptions {
  postgresUrl: string;
  /** The path of Postgres's socket, for a scenario that puts a proxy in front of it. */
  postgresSocket: string;
  quick: boolean;
  /** Where each server writes a CPU profile when it stops. */
  profileDir?: string;
}

/** What one scenario runs on. Whatever it starts here is stopped after it, last first. */
export function openStage(options: StageOptions) {
  const cleanUps: (() => unknown)[] = [];
  const defer = (cleanUp: () => unknown) => void cleanUps.push(cleanUp);
  const pace: Pace = options.quick
    ? { warmUpSeconds: 1, roundSeconds: 1, rounds: 1 }
    : { warmUpSeconds: 4, roundSeconds: 2, rounds: 5 };

  async function createDatabase() {
    const name = `bench_${randomUUID().replaceAll("-", "")}`;
    const admin = postgres(options.postgresUrl, { max: 1 });
    await admin`create database ${admin(name)}`;
    const url = Object.assign(new URL(options.postgresUrl), { pathname: name }).href;
    const sql = postgres(url, { max: 2 });
    defer(async () => {
      await sql.end();
      await admin`drop database ${admin(name)} with (force)`;
      await admin.end();
    });
    return { url, sql };
  }

  /** Starts a Node program as a process of its own, and waits until it answers on the PORT it was given. */
  async function startServer(args: string[], env: Record<string, string>) {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const profile = options.profileDir ? ["--cpu-prof", `--cpu-prof-dir=${options.profileDir}`] : [];
    const child = spawn(process.execPath, [...profile, ...args], {
      env: { ...env, PORT: String(port) },
      stdio: ["ignore", "ignore", "inherit"],
    });
    const exited = once(child, "exit");
    defer(() => child.kill() && exited);
    while (!(await isReady(url))) {
      if (child.exitCode !== null || child.signalCode) throw new Error(`${args.join(" ")} stopped while starting`);
      await sleep(50);
    }
    return { url, pid: child.pid as number };
  }

  async function close() {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  }

  return { ...options, pace, createDatabase, startServer, defer, close };
}

const isReady = (url: string) =>
  fetch(`${url}/readyz`).then(
    ({ status }) => status !== 503,
    () => false,
  );

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
