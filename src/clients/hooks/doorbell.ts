import { once } from "node:events";
import { createConnection } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { CallError, isPassing } from "../sdk/call-error.ts";
import type { Arguments } from "../sdk/types.ts";
import { type Broker, configuredLogin, connect } from "./broker.ts";
import { currentDoorbell, isCurrentDoorbell } from "./files.ts";
import type { HookInput } from "./hook.ts";
import { openWindow } from "./session.ts";
import { watchWindow } from "./watch-window.ts";
import { mailForAgent, toolsMayBeMissing } from "./wording.ts";

const { CLAUDE_CODE_MESSAGING_SOCKET: socketPath, CLAUDE_CODE_MESSAGING_TOKEN: token } = process.env;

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
  let caveat: string[] | undefined;
  let wakeable = Boolean(socketPath);
  let rung: Arguments<"wait_for_wake">["rung"];
  while (isCurrentDoorbell()) {
    try {
      // The start hook does this too, but gives up within a second.
      if (!open) await openWindow(input, broker);
      open = true;
      caveat ??= [];
      const { mail, unknown } = await broker("wait_for_wake", { session: input.session_id, wakeable, rung });
      if (unknown) open = false;
      const taken = mail && socketPath ? await ring(socketPath, [mailForAgent(mail), ...caveat].join(" ")) : undefined;
      rung = taken ? mail : undefined;
      wakeable = taken ?? Boolean(socketPath);
      if (unknown) await sleep(1000);
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      // Claude Code gives up on a server that is away when the window starts.
      caveat ??= [toolsMayBeMissing];
      await sleep(isPassing(error) ? 500 + Math.random() * 1000 : 60_000);
    }
  }
}

export async function runDoorbell(input: HookInput) {
  currentDoorbell.write(String(process.pid));
  const within = (timeout: number) => connect(configuredLogin(), () => timeout);
  await Promise.race([answerMail(input, within(40_000)), watchWindow(input, within(5000))]);
}
