import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Machine } from "./machine.ts";

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** An interactive Claude Code window, in a tmux server of its own. It is closed when its machine is removed. */
export async function openWindow(machine: Machine, { args = [] as string[], env = {} } = {}) {
  const socket = join(machine.home, `tmux-${randomBytes(3).toString("hex")}`);
  const tmux = async (...words: string[]) =>
    (await machine.run("tmux", ["-f", "/dev/null", "-S", socket, ...words], { env })).stdout;
  const screen = () => tmux("capture-pane", "-p", "-J", "-S", "-200");

  const command = ["claude", "--permission-mode", "default", ...args];
  const pid = Number(await tmux("new-session", "-d", "-x", "200", "-y", "50", "-P", "-F", "#{pane_pid}", ...command));

  // Neither a terminal nor another process's child signals a change, so these two look again until it has happened.
  async function shows(text: string | RegExp, timeout = 60_000) {
    for (const deadline = Date.now() + timeout; ; await sleep(100)) {
      const shown = await screen();
      if (typeof text === "string" ? shown.includes(text) : text.test(shown)) return shown;
      if (Date.now() > deadline) throw new Error(`The window never showed ${text}. It shows:\n${shown}`);
    }
  }
  async function closed() {
    while (
      isRunning(pid) &&
      (await tmux("has-session").then(
        () => true,
        () => false,
      ))
    )
      await sleep(100);
  }

  async function kill() {
    if (isRunning(pid)) process.kill(pid, "SIGKILL");
    await closed();
  }
  machine.cleanups.push(kill);

  const press = (key: string) => tmux("send-keys", key);
  async function type(line: string) {
    await tmux("send-keys", "-l", line);
    await shows(line);
    await press("Enter");
  }

  // A permission prompt ignores keys for a moment after it appears.
  async function answer(key: "Enter" | "Escape") {
    const question = "Do you want to proceed?";
    await shows(question);
    for (let looks = 0; (await screen()).includes(question); await sleep(100)) if (looks++ % 20 === 0) await press(key);
  }

  await shows("❯");
  return {
    pid,
    screen,
    shows,
    press,
    /** Waits for a permission prompt, and allows or refuses the call. */
    answer,
    /** Types a line and presses Enter. */
    type,
    /** Ends the window as a crash would, with no chance to clean up. */
    kill,
    async exit() {
      await type("/exit");
      await closed();
    },
  };
}
