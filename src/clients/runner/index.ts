import { hash, randomUUID } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Login } from "../login.ts";
import { messageOf } from "../message-of.ts";
import { hasCode } from "../sdk/call-error.ts";
import { admit } from "./admission.ts";
import { createAnnouncer } from "./announcer.ts";
import { createLink } from "./link.ts";
import { offersOf } from "./offers.ts";
import { openOutbox } from "./outbox.ts";
import { GRACE_MS } from "./process-tree.ts";
import { profilesReader } from "./profiles-file.ts";
import { openSpending } from "./spending.ts";
import { claimStateFolder } from "./state-folder.ts";
import { createSupervisor, type RunReport } from "./supervisor.ts";
import { createWarden } from "./warden.ts";

/** How long an exiting runner tries to hand in its last results. What is left goes at its next start. */
const FAREWELL_MS = 3000;

export interface RunnerOptions {
  login: Login;
  /** Tells this broker from others across restarts. Its URL by default. */
  brokerId?: string;
  profilesPath: string;
  stateRoot: string;
  /** Where a run starts when nothing else says. */
  folder?: string;
  /** What children inherit from. */
  env: NodeJS.ProcessEnv;
  log: (line: string) => void;
  /** Aborting it stops the runner and its children. */
  signal: AbortSignal;
  onConnected?: () => void;
  grace?: number;
}

/** Runs until told to stop, or until the server refuses its token. Either way its children are gone when it ends. */
export async function runRunner(options: RunnerOptions): Promise<void> {
  const { login, profilesPath, folder, env, log, signal, grace = GRACE_MS } = options;
  const call = createLink(login, log);
  const me = await call("whoami", () => ({}), signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (!me) return;

  const purpose = JSON.stringify([options.brokerId ?? login.url, me.workspace, me.user, profilesPath]);
  const state = claimStateFolder(join(options.stateRoot, hash("sha256", purpose).slice(0, 12)));
  rmSync(join(state.path, "scratch"), { recursive: true, force: true });
  const identity = { key: state.key, boot: randomUUID() };
  const readProfiles = profilesReader(profilesPath);
  const spending = openSpending(join(state.path, "spending.json"));
  const outbox = openOutbox(join(state.path, "outbox"));
  const warden = createWarden(grace);
  const reporting = new AbortController();
  setMaxListeners(0, reporting.signal);

  const current = () => {
    const file = readProfiles();
    return { profiles: offersOf(file, spending), profiles_error: file.error, profiles_path: profilesPath };
  };
  const announcer = createAnnouncer({ call, identity, current, log, signal });

  async function report(news: RunReport) {
    // A budget that this run has used up must be known before its end can start another.
    if (news.outcome && announcer.hasAnnounced()) await announcer.announce().catch(() => {});
    try {
      await call("report_run", () => news, reporting.signal);
      return true;
    } catch (error) {
      if (!reporting.signal.aborted) log(`The broker did not take a report: ${messageOf(error)}`);
      return hasCode(error, "not_found");
    }
  }

  const supervisor = createSupervisor({
    ...{ outbox, spending, report, log },
    machine: { url: login.url, env, stateFolder: state.path, warden, grace },
    admit: (order, running) => admit(order, { file: readProfiles(), owner: me.user, folder, running, spending }),
  });

  async function takeOrders() {
    try {
      const { start, stop } = await call("poll_runner", () => ({ ...identity, ...supervisor.state() }), signal);
      start.forEach(supervisor.start);
      stop.forEach(supervisor.stop);
    } catch (error) {
      if (!hasCode(error, "not_found")) throw error;
      // The server gave this runner up, or was reset.
      await announcer.announceAgain();
    }
  }

  const watching = new AbortController();
  try {
    // Before connecting, which declares the runs of the last start lost.
    await Promise.race([supervisor.deliverLeftovers(), once(signal, "abort")]);
    await announcer.announce();
    options.onConnected?.();
    announcer.watch(watching.signal).catch(() => {});
    for (;;) await takeOrders();
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    watching.abort();
    await supervisor.stopAll();
    const farewell = setTimeout(() => reporting.abort(), FAREWELL_MS);
    await supervisor.allReported();
    if (outbox.pending.size === 0) await call("disconnect_runner", () => identity, reporting.signal).catch(() => {});
    clearTimeout(farewell);
    reporting.abort();
    warden.close();
    state.release();
  }
}
