import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join as joinPath } from "node:path";
import { runRunner } from "../../src/clients/runner/index.ts";
import { instructions } from "../../src/routes/mcp/instructions.ts";
import { tools } from "../../src/routes/mcp/tool-list.ts";
import { type BenchBroker, startBroker } from "../harness/broker.ts";
import type { Stage } from "../harness/stage.ts";

/** Gives the tools of a window that the plugin has registered under this name. */
type Join = (name: string, role?: string) => Promise<(tool: string, args?: object) => Promise<Answer>>;
type Answer = { messages: { id: number }[]; task: { id: number } };
type Window = Awaited<ReturnType<Join>>;

/** Every message, description and result is this long. */
const words = "x".repeat(200);

async function readMail(window: Window) {
  const { messages } = await window("poll_messages", { wait: 30 });
  await window("ack_message", { message_id: messages.map(({ id }) => id) });
}

const assign = async (window: Window, more: object) =>
  (await window("create_task", { title: "Review the cart", description: words, ...more })).task.id;

async function work(window: Window, status = "completed", task_id?: number) {
  const { task } = await window("claim_task", { task_id });
  await window("update_task", { task_id: task.id, status, result: words });
}

async function review(join: Join, retries: number) {
  const [lead, worker] = [await join("lead"), await join("worker")];
  const parts = [await assign(lead, { retries }), await assign(lead, { retries }), await assign(lead, { retries })];
  await assign(lead, { depends_on: parts });
  if (retries > 0) await work(worker, "failed");
  for (const part of parts) await work(worker, "completed", part);
  await work(lead);
}

const journeys: Record<string, (join: Join) => Promise<unknown>> = {
  async "Hold a message for an agent that does not exist yet"(join) {
    await (await join("alice"))("send_message", { to: "bob", content: words, hold: true });
    await readMail(await join("bob"));
  },
  async "Post three jobs for a worker that joins later"(join) {
    const [pipeline, worker] = [await join("pipeline"), await join("worker")];
    await pipeline("create_channel", { name: "#jobs" });
    for (let job = 0; job < 3; job++) await pipeline("send_message", { to: "#jobs", content: words });
    await worker("join_channel", { channel: "#jobs" });
    await readMail(worker);
  },
  async "Tell a peer, who reads it"(join) {
    const [backend, frontend] = [await join("backend"), await join("frontend")];
    await backend("send_message", { to: "frontend", content: words });
    await readMail(frontend);
  },
  async "Brief the workers, and reopen a failed task for another"(join) {
    const [boss, first, second] = [await join("boss"), await join("one", "worker"), await join("two", "worker")];
    await boss("send_message", { to: "role:worker", content: words });
    const task_id = await assign(boss, { assignee: "one" });
    await readMail(first);
    await work(first, "failed");
    await readMail(boss);
    await boss("update_task", { task_id, status: "pending", assignee: "two" });
    await readMail(second);
    await work(second);
  },
  "Three reviews and their summary": (join) => review(join, 0),
  "The same, with one retry": (join) => review(join, 1),
  async "Spawn a reviewer, and a tester that crashes"(join) {
    const lead = await join("lead");
    for (const profile of ["reviewer", "tester"]) {
      await lead("spawn_agent", { profile, task: words });
      await readMail(lead);
    }
  },
  async "Spec, build, fix and accept"(join) {
    const windows = { planner: await join("planner"), dev: await join("dev") };
    const manager = await join("manager");
    let depends_on: number[] = [];
    for (const assignee of ["planner", "dev", "dev"] as const) {
      depends_on = [await assign(manager, { assignee, depends_on })];
      await windows[assignee]("poll_messages");
      await work(windows[assignee]);
      await readMail(manager);
    }
  },
};

async function startRunner(stage: Stage, login: { url: string; token: string }) {
  const folder = mkdtempSync(joinPath(tmpdir(), "bench-context-"));
  const profilesPath = joinPath(folder, "profiles.yml");
  const profiles = {
    reviewer: { client: "command", command: ["cat"] },
    tester: { client: "command", command: ["false"] },
  };
  writeFileSync(profilesPath, JSON.stringify({ profiles }));
  const stopping = new AbortController();
  await new Promise<unknown>((onConnected, reject) => {
    const settings = { login, profilesPath, folder, stateRoot: folder, env: { PATH: process.env.PATH }, log() {} };
    const ended = runRunner({ ...settings, signal: stopping.signal, onConnected: () => onConnected(0) }).catch(reject);
    stage.defer(async () => {
      stopping.abort();
      await ended;
      rmSync(folder, { recursive: true });
    });
  });
}

async function count(stage: Stage, broker: BenchBroker, workspace: string, journey: (join: Join) => Promise<unknown>) {
  const admin = await broker.connect(broker.adminToken, "rest");
  const { token } = await admin.call<{ token: string }>("create_workspace", { name: workspace });
  await startRunner(stage, { url: broker.url, token });
  const client = await broker.connect(token, "mcp-2026");
  const cost = { calls: 0, "bytes written": 0, "bytes read": 0 };
  await journey(async (name, role) => {
    const _caller = { session: name };
    await client.call("register", { name, role, _caller });
    return async (tool, args = {}) => {
      const answer = await client.call<Answer>(tool, { ...args, _caller });
      cost.calls++;
      cost["bytes written"] += Buffer.byteLength(tool + JSON.stringify(args));
      cost["bytes read"] += Buffer.byteLength(JSON.stringify(answer));
      return answer;
    };
  });
  return cost;
}

/** The tool calls, and the bytes of arguments and results, that a journey costs all its models together. */
export default async function context(stage: Stage) {
  const broker = await startBroker(stage);
  const costs: Record<string, object> = {};
  for (const [index, [name, journey]] of Object.entries(journeys).entries()) {
    costs[name] = await count(stage, broker, `journey-${index}`, journey);
  }
  console.log(`\nContext that a journey costs, with ${words.length} bytes in each message, description and result`);
  console.table(costs);

  const bytes = (value: unknown) => Buffer.byteLength(JSON.stringify(value));
  const always = tools.filter((tool) => tool._meta?.["anthropic/alwaysLoad"]);
  console.log("Bytes that each conversation carries besides");
  console.table({
    instructions: bytes(instructions),
    [`the ${always.length} tools that Claude Code always loads`]: bytes(always),
    [`all ${tools.length} tools, in other clients`]: bytes(tools),
  });
}
