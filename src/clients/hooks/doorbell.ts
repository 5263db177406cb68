import { once } from "node:events";
import { createConnection } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Arguments } from "../sdk/types.ts";
import { type Broker, CallFailed, configuredLogin, connect, isOutage } from "./broker.ts";
import { currentDoorbell, knownFailure, readIfPresent } from "./files.ts";
import { type HookInput, isRunning, windowPid } from "./hook.ts";
import { openWindow } from "./session.ts";
import { mailForAgent } from "./wording.ts";

const { CLAUDE_CODE_MESSAGING_SOCKET: socketPath, CLAUDE_CODE_MESSAGING_TOKEN: token } = process.env;

const isCurrent = () => currentDoorbell.read() === String(process.pid);

/** Starts a turn in the window, and says whether its socket took the text. */
async function ring(path: string, content: string) {
  const lines = [
    { type: "auth", token },
    { type: "user", message: { role: "user", content } },
  ];
  const socket = createConnection(path).resume();
  socket.end(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  return once(socket, "finish").then(
    () => true,
    () => false,
  );
}

/** Waits on the broker for as long as the window lives, through any outage. */
async function answerMail(input: HookInput, broker: Broker) {
  let open = false;
  let wakeable = Boolean(socketPath);
  let rung: Arguments<"wait_for_wake">["rung"];
  while (isCurrent()) {
    try {
      // The start hook does this too, but gives up within a second.
      if (!open) await openWindow(input, broker);
      open = true;
      const { mail, unknown } = await broker("wait_for_wake", { session: input.session_id, wakeable, rung });
      if (unknown) open = false;
      const taken = mail && socketPath ? await ring(socketPath, mailForAgent(mail)) : undefined;
      rung = taken ? mail : undefined;
      wakeable = taken ?? Boolean(socketPath);
      if (unknown) await sleep(1000);
    } catch (error) {
      if (!(error instanceof CallFailed)) throw error;
      await sleep(isOutage(error) ? 500 + Math.random() * 1000 : 60_000);
    }
  }
}

/** When the window last went idle, by Claude Code's own record. No hook runs when a person interrupts a turn. */
function idleSince(): number | undefined {
  const folder = process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
  try {
    const { status, statusUpdatedAt } = JSON.parse(
      readIfPresent(join(folder, "sessions", `${windowPid}.json`)) ?? "{}",
    );
    return status === "idle" ? statusUpdatedAt : undefined;
  } catch {
    return undefined; // Caught in the middle of a write: the next look will do.
  }
}

/** Returns when the window has ended, or has a newer doorbell. Claude Code does not end an async hook itself. */
async function watchWindow({ session_id: session }: HookInput, broker: Broker) {
  let seen: number | undefined;
  let reported: number | undefined;
  for (; isCurrent(); await sleep(500)) {
    if (!isRunning(windowPid)) {
      await broker("close_window", { session, died: true }).catch(() => {});
      knownFailure.clear();
      return currentDoorbell.clear();
    }
    const since = idleSince();
    if (since && since === seen && since !== reported) {
      reported = since;
      broker("report_window", { session, event: "interrupted" }).catch(() => {
        reported = undefined;
      });
    }
    seen = since;
  }
}

export async function runDoorbell(input: HookInput) {
  currentDoorbell.write(String(process.pid));
  const within = (timeout: number) => connect(configuredLogin(), () => timeout);
  await Promise.race([answerMail(input, within(40_000)), watchWindow(input, within(5000))]);
}
