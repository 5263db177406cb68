import { randomUUID } from "node:crypto";
import type { Case, World } from "./world.ts";

const place = { machine: "laptop", folder: "/home/probe/app" };
const window = { session: "window" };
const openWindow = ({ call }: World) => call("user", "open_window", { ...window, ...place, pid: 1 });

const runner = { key: randomUUID(), boot: randomUUID() };
const profile = { name: "tester", allow: [], role: "worker", auto_register: true, on_demand: false };
const connecting = {
  ...runner,
  machine: place.machine,
  profiles: [{ ...profile, max_instances: 1, timeout_seconds: 60 }],
  profiles_path: "profiles.yml",
};
const connectRunner = ({ call }: World) => call("user", "connect_runner", connecting);

/** What the plugin and the runner call. */
export const machines: Record<string, Case> = {
  open_window: { by: "user", args: () => ({ ...window, ...place, pid: 1 }) },
  get_window: { by: "user", args: () => window },
  list_windows: { by: "user", args: () => place },
  report_window: { by: "user", args: (_, n) => ({ ...window, event: n % 4 < 2 ? "prompt" : "idle" }) },
  check_edit: { by: "user", args: () => ({ ...window, path: "src/crew-1/index.ts" }) },
  close_window: { by: "user", args: (world) => openWindow(world).then(() => window) },

  connect_runner: { by: "user", args: () => connecting },
  list_profiles: {},
  list_runs: { by: "user" },
  disconnect_runner: { by: "user", args: (world) => connectRunner(world).then(() => runner) },
};

/** These wait for another program, so the scenario named here times them with it. */
export const timedElsewhere = {
  spawn_agent: "spawn",
  stop_agent: "spawn",
  poll_runner: "spawn",
  report_run: "spawn",
  wait_for_wake: "doorbell",
};
