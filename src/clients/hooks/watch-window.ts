import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readIfPresent } from "../read-if-present.ts";
import type { Broker } from "./broker.ts";
import { forgetWindow, isCurrentDoorbell, knownFailure } from "./files.ts";
import { type HookInput, isRunning, windowPid } from "./hook.ts";

/** Claude Code's own record of the window. */
type Activity = { status?: "idle" | "busy" | "waiting"; statusUpdatedAt?: number; waitingFor?: string };

function readActivity(): Activity {
  const folder = process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
  try {
    return JSON.parse(readIfPresent(join(folder, "sessions", `${windowPid}.json`)) ?? "{}");
  } catch {
    return {}; // Caught in the middle of a write: the next look will do.
  }
}

function eventOf({ status, waitingFor }: Activity) {
  if (status === "idle") return knownFailure.read() === "outage" ? "unheard" : "interrupted";
  if (status === "busy") return "answered";
  return waitingFor === "permission prompt" ? "blocked" : undefined;
}

/**
 * Reports what no hook runs for: a turn that a person interrupts, a prompt that they answer, and a crash. Returns when
 * the window has ended or has a newer doorbell, since Claude Code does not end an async hook itself.
 */
export async function watchWindow({ session_id: session }: HookInput, broker: Broker) {
  let before: Activity = {};
  let reported: number | undefined;
  for (; isCurrentDoorbell(); await sleep(500)) {
    if (!isRunning(windowPid)) {
      await broker("close_window", { session, died: true }).catch(() => {});
      return forgetWindow();
    }
    const now = readActivity();
    const since = now.statusUpdatedAt;
    const event = eventOf(now);
    // Only what has lasted, so as not to cross a hook's report of the same moment.
    if (event && since === before.statusUpdatedAt && since !== reported) {
      reported = since;
      broker("report_window", { session, event }).catch(() => {
        reported = undefined;
      });
    }
    before = now;
  }
}
