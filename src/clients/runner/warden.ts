import { type ChildProcess, spawn } from "node:child_process";

// Reads the list of groups, a line for each change. Its input ends when the runner does, however that happens.
const PROGRAM = `
let groups = [];
const signal = (name) => groups = groups.filter((pid) => { try { return process.kill(-pid, name) } catch {} });
require("node:readline").createInterface({ input: process.stdin })
  .on("line", (line) => groups = JSON.parse(line))
  .on("close", () => {
    signal("SIGTERM");
    setInterval(() => signal(0).length || process.exit(), 50);
    setTimeout(() => process.exit(signal("SIGKILL").length), Number(process.argv[1]));
  });`;

export type Warden = ReturnType<typeof createWarden>;

/**
 * A small process that ends the runner's children if the runner is killed before it can. Windows needs none: there a
 * child that is not detached ends with its parent.
 */
export function createWarden(grace: number) {
  const groups = new Set<number>();
  let warden: ChildProcess | undefined;

  function tell() {
    if (process.platform === "win32" || (!warden && groups.size === 0)) return;
    if (!warden) {
      warden = spawn(process.execPath, ["-e", PROGRAM, String(grace)], {
        detached: true,
        env: {},
        stdio: ["pipe", "ignore", "ignore"],
      });
      const forget = () => {
        warden = undefined;
      };
      // One that was killed is replaced. One that could not start is tried again at the next change.
      warden.on("error", forget).on("exit", (_code, signal) => {
        forget();
        if (signal) tell();
      });
      warden.stdin?.on("error", () => {});
      warden.unref();
    }
    warden.stdin?.write(`${JSON.stringify([...groups])}\n`);
  }

  return {
    watch(pid: number) {
      groups.add(pid);
      tell();
    },
    release(pid: number) {
      groups.delete(pid);
      tell();
    },
    close: () => void warden?.stdin?.end(),
  };
}
