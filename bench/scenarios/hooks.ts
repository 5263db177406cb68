import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startBroker } from "../harness/broker.ts";
import { median } from "../harness/measure.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

/** Each of the plugin's hooks, from start to exit, beside an empty Node script. */
export default async function hooks(stage: Stage) {
  const broker = await startBroker(stage);
  const folder = mkdtempSync(join(tmpdir(), "broker-bench-hooks-"));
  stage.defer(() => rmSync(folder, { recursive: true }));
  spawnSync("git", ["init", folder]);
  writeFileSync(join(folder, "empty.cjs"), "");
  const env = {
    PATH: process.env.PATH,
    CLAUDE_PLUGIN_DATA: join(folder, "data"),
    CLAUDE_PLUGIN_OPTION_TOKEN: broker.adminToken,
  };

  const file = { file_path: join(folder, "src/cart.ts") };
  const events = {
    SessionStart: { source: "startup" },
    UserPromptSubmit: { prompt: "hello" },
    "PreToolUse of a broker tool": { tool_name: "mcp__plugin_broker_broker__poll_messages" },
    "PreToolUse of an edit": { tool_name: "Edit", tool_input: file },
    PostToolUse: { tool_name: "Bash" },
    "PostToolUse of a read": { tool_name: "Read", tool_input: file },
    PermissionRequest: {},
    SubagentStop: { agent_id: "sub" },
    Stop: {},
    SessionEnd: { reason: "other" },
  };

  function time(args: string[], input: object, url = broker.url) {
    const start = performance.now();
    const options = { env: { ...env, CLAUDE_PLUGIN_OPTION_URL: url }, input: JSON.stringify(input) };
    const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
    const complained = url === broker.url && stdout.includes("systemMessage");
    if (status !== 0 || complained) throw new Error(`A hook failed: ${stdout}${stderr}`);
    return performance.now() - start;
  }

  const timeHooks = (session_id: string, url?: string) =>
    Object.entries(events).map(([name, fields]) => {
      const input = { hook_event_name: name.split(" ")[0], session_id, cwd: folder, ...fields };
      return time(["plugin/dist/broker.cjs", "hook"], input, url);
    });

  const rounds = Array.from({ length: stage.quick ? 9 : 101 }, (_, round) => ({
    empty: time([join(folder, "empty.cjs")], {}),
    hooks: timeHooks(`session-${round}`),
  }));

  const empty = median(rounds.map((round) => round.empty));
  console.log(`\nA hook's time over that of an empty Node script (${empty.toFixed(1)} ms)`);
  for (const [index, name] of Object.keys(events).entries()) {
    printTarget(name, median(rounds.map((round) => round.hooks[index] ?? Number.NaN)) / empty, { atMost: 1.5 });
  }

  const silent = createServer((socket) => socket.unref().on("error", () => {})).listen(0, "127.0.0.1");
  await once(silent, "listening");
  stage.defer(() => silent.close());
  const waited = timeHooks("unanswered", `http://127.0.0.1:${(silent.address() as AddressInfo).port}`);
  printTarget("slowest hook when the broker never answers, ms", Math.max(...waited), { atMost: 1000 });
}
