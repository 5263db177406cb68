import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../message-of.ts";
import type { Arguments } from "../sdk/index.ts";
import type { Link } from "./link.ts";

const CHECK_PROFILES_MS = 200;

type Announcement = Arguments<"connect_runner">;

type Parts = {
  call: Link;
  identity: Pick<Announcement, "key" | "boot">;
  current: () => Pick<Announcement, "profiles" | "profiles_error" | "profiles_path">;
  log: (line: string) => void;
  signal: AbortSignal;
};

/** Keeps the server's list of this runner's profiles up to date. */
export function createAnnouncer({ call, identity, current, log, signal }: Parts) {
  let announced: string | undefined;
  let announcing = Promise.resolve();

  async function connect() {
    const offered = current();
    if (JSON.stringify(offered) === announced) return;
    const { runner } = await call("connect_runner", () => ({ ...identity, ...offered, machine: hostname() }), signal);
    announced = JSON.stringify(offered);
    const names = offered.profiles.map(({ name, error }) => (error ? `${name} (${error})` : name));
    const state = offered.profiles_error ?? (names.join(", ") || "no profiles yet");
    log(`Runner ${runner} is connected. ${offered.profiles_path}: ${state}.`);
  }

  /** One at a time, so that an older list never overtakes a newer one. */
  function announce() {
    announcing = announcing.then(connect, connect);
    return announcing;
  }

  return {
    announce,
    hasAnnounced: () => announced !== undefined,
    /** For a server that has forgotten this runner. */
    announceAgain() {
      announced = undefined;
      return announce();
    },
    /** Announces each change, and rejects when `until` aborts. */
    async watch(until: AbortSignal) {
      for (;;) {
        await sleep(CHECK_PROFILES_MS, undefined, { signal: until });
        await announce().catch(async (error) => {
          if (!signal.aborted) log(`The broker did not take the profiles: ${messageOf(error)}`);
          await sleep(10_000, undefined, { signal: until });
        });
      }
    },
  };
}
