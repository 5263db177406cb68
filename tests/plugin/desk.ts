import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";

const bundle = fileURLToPath(new URL("../../plugin/dist/broker.cjs", import.meta.url));

/** On a loaded machine, a hook with the default timeout takes a slow broker for one that is down. */
export const patientHooks = "4500";

/** A computer with the plugin installed. Its windows are idle processes, and the test plays Claude Code's part. */
export function createDesk(url: string, token: string) {
  const home = mkdtempSync(join(tmpdir(), "desk-"));
  const folder = join(home, "shop");
  const data = join(home, "data");
  mkdirSync(folder);
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const base = { PATH: process.env.PATH, HOME: home };
  const run = (args: string[], env = {}, input = "") =>
    execa(process.execPath, [bundle, ...args], { env: { ...base, ...env }, extendEnv: false, input });

  function window(extraEnv = {}) {
    const claude = spawn("cat", { stdio: ["pipe", "ignore", "ignore"] });
    onTestFinished(() => void claude.kill());
    const env = {
      CLAUDE_PID: String(claude.pid),
      CLAUDE_PROJECT_DIR: folder,
      CLAUDE_PLUGIN_DATA: data,
      CLAUDE_PLUGIN_OPTION_URL: url,
      CLAUDE_PLUGIN_OPTION_TOKEN: token,
      BROKER_HOOK_TIMEOUT: patientHooks,
      ...extraEnv,
    };
    const input = (event: string, fields = {}) =>
      JSON.stringify({ hook_event_name: event, session_id: self.session, cwd: folder, ...fields });

    const self = {
      pid: claude.pid,
      session: randomUUID(),
      hook: async (event: string, fields = {}) =>
        JSON.parse((await run(["hook"], env, input(event, fields))).stdout || "{}"),
      /** What a hook puts into the model's context. */
      context: async (event: string, fields = {}) =>
        (await self.hook(event, fields)).hookSpecificOutput?.additionalContext,
      /** Writes what Claude Code records of a window. */
      record(status: string) {
        mkdirSync(join(home, ".claude/sessions"), { recursive: true });
        const activity = JSON.stringify({ status, statusUpdatedAt: Date.now() });
        writeFileSync(join(home, `.claude/sessions/${claude.pid}.json`), activity);
      },
      async crash() {
        claude.kill("SIGKILL");
        await once(claude, "exit");
      },
      /** Starts the doorbell, on a socket of the test's own. */
      async doorbell() {
        const path = join(home, `${randomUUID().slice(0, 8)}.sock`);
        const rings: object[][] = [];
        const socket = createServer(async (from) =>
          rings.push(
            (await text(from))
              .trim()
              .split("\n")
              .map((line) => JSON.parse(line)),
          ),
        );
        await once(socket.listen(path), "listening");
        const messaging = { CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: "knock" };
        const running = run(["doorbell"], { ...env, ...messaging }, input("SessionStart", { source: "startup" }));
        const ended = running.catch((error) => error);
        onTestFinished(async () => {
          running.kill();
          socket.close();
          await ended;
        });
        return { rings, ended, rang: (times: number) => eventually(() => rings.length).toBe(times) };
      },
    };
    return self;
  }
  return { home, folder, data, run, window };
}

export const eventually = (look: () => unknown) => expect.poll(look, { interval: 20, timeout: 20_000 });

export const peer = async (user, name: string) =>
  (await user.call("list_peers", { include_left: true })).peers.find((found) => found.name === name);
