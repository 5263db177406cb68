import { setTimeout as sleep } from "node:timers/promises";
import { CallError, type Client, createClient, type Result } from "../src/clients/sdk/index.ts";
import { CHANNEL, improvised, job } from "./job.ts";

export interface Stage {
  url: string;
  token: string;
  /** The visitor's address. */
  visitor: string;
  /** How long one piece of pretended work takes. */
  beatMs: number;
  signal: AbortSignal;
}

type Agent = Awaited<ReturnType<typeof enter>>;

const WAIT = 30;
const workers = { "scripted-api": "developer", "scripted-web": "developer", "scripted-qa": "tester" };

async function enter({ url, token, beatMs, signal }: Stage, name: string, role: string) {
  await createClient({ url, token }).call("register", { name, role, repo: "example.com/demo/shop" });
  const client = createClient({ url, token, as: name });
  const call: Client["call"] = (operation, args) => client.call(operation, args, { signal });
  await call("create_channel", { name: CHANNEL, purpose: "A scripted job: discount codes for a shop" });
  const beat = () => sleep(beatMs, undefined, { signal });

  /** The visitor may pause, cancel or reassign at any time. As a real agent would, it then tries again. */
  async function persist<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof CallError)) throw error;
        await beat();
      }
    }
  }
  return { name, call, beat, persist };
}

async function reserve({ call, beat }: Agent, paths: string[], reason: string) {
  for (let asked = false; paths.length > 0; asked = true) {
    const refusal = await call("reserve_files", { paths, reason }).catch((error) => error);
    if (!(refusal instanceof Error)) return;
    if (!(refusal instanceof CallError) || refusal.code !== "reservation_conflict") throw refusal;
    const [held] = refusal.details.conflicts as { path: string; holder: string }[];
    if (held && !asked) {
      await call("heartbeat", { status: "blocked", note: `Waiting for ${held.holder} to release ${held.path}` });
      await call("send_message", { to: held.holder, content: `I need ${held.path} next. Will you be long?` });
    }
    await beat();
  }
}

async function work(agent: Agent) {
  const { call, beat } = agent;
  await call("release_files", {});
  await call("heartbeat", { status: "idle", note: "Waiting for a task" });
  const { task } = await call("claim_task", { wait: WAIT });
  if (!task) return;
  const step = job.find(({ task: { title } }) => title === task.title) ?? improvised;
  await reserve(agent, step.files, `Task #${task.id}`);
  for (const note of step.notes) {
    await call("heartbeat", { status: "busy", note });
    await beat();
  }
  if (step.stumble && task.attempt === 1) {
    await call("update_task", { task_id: task.id, status: "failed", result: step.stumble });
    await call("send_message", { to: CHANNEL, content: `#${task.id} failed. ${step.stumble}` });
    return;
  }
  if (step.shares) await call("set_state", step.shares);
  await call("update_task", { task_id: task.id, status: "completed", result: step.result });
  await call("send_message", { to: CHANNEL, content: `#${task.id} is done. ${step.result}` });
}

function answerTo({ from, to, reply_to }: Result<"poll_messages">["messages"][number], name: string) {
  if (from.startsWith("user:") && (to === name || name === "scripted-lead")) {
    return "Got it. I am a script, so this is all I can say. Create a task, and one of us will claim it.";
  }
  const fromPeer = to === name && from !== "broker" && !reply_to;
  return fromPeer ? "Not long. It is released when my task ends." : undefined;
}

async function readMail({ name, call }: Agent) {
  for (const message of (await call("poll_messages", { wait: WAIT })).messages) {
    const content = answerTo(message, name);
    if (content) await call("send_message", { reply_to: message.id, content });
    else await call("ack_message", { message_id: [message.id] });
  }
}

async function direct({ call, beat, persist }: Agent, visitor: string) {
  await call("send_message", { to: CHANNEL, content: "Today's job: discount codes at checkout. It is on the board." });
  const ids: number[] = [];
  for (const { task, after } of job) {
    const depends_on = after.flatMap((position) => ids[position] ?? []);
    ids.push((await call("create_task", { ...task, depends_on })).task.id);
  }
  await call("heartbeat", { status: "busy", note: "Following the board" });
  for (const task_id of ids) {
    const status = async () => (await call("watch_task", { task_id, wait: WAIT })).task.status;
    while (!["completed", "cancelled"].includes(await status())) await beat();
  }
  await persist(() => call("spawn_agent", { profile: "scripted-reviewer", task: "Review the discount changes." }));
  await call("heartbeat", { status: "idle", note: "The job is done. Write to me, or create a task." });
  const content = "Discount codes are built, and a reviewer has started: see Runs. Try creating a task, or reply.";
  await call("send_message", { to: visitor, content });
}

/** Registers the agents. `finished` resolves when the job is done, and `serving` settles only when they stop. */
export async function startCrew(stage: Stage) {
  const lead = await enter(stage, "scripted-lead", "supervisor");
  const crew = await Promise.all(Object.entries(workers).map(([name, role]) => enter(stage, name, role)));
  async function forever(agent: Agent, turn: (agent: Agent) => Promise<void>) {
    for (;;) await agent.persist(() => turn(agent));
  }
  return {
    finished: direct(lead, stage.visitor),
    serving: Promise.all([
      ...crew.map((agent) => forever(agent, work)),
      ...[lead, ...crew].map((agent) => forever(agent, readMail)),
    ]),
  };
}
