import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { CallError } from "../src/clients/sdk/index.ts";
import { type Client, createClient, type Network } from "./client.ts";
import type { Deployment } from "./deployment.ts";
import type { History, Message, Span } from "./history.ts";
import { createRandom, type Random } from "./random.ts";

const WAIT_SECONDS = 30;
const TASK_TIMEOUT_SECONDS = 2;
const TASKS_OPEN = 10;

interface Run {
  history: History;
  /** False once nothing new is to be made. */
  producing: boolean;
  /** The mean pause between two sends of one sender, in milliseconds. */
  pause: number;
}

type Actor = Client & { random: Random };

async function send(run: Run, me: Actor, readers: string[]) {
  const members = readers.slice(0, 2);
  for (let n = 0; run.producing; n++) {
    const to = me.random.chance(0.1) ? "#news" : me.random.pick(readers);
    const content = `letter ${n} of ${me.name}`;
    const { message_id: id } = await me.call("send_message", { to, content, idempotency_key: content });
    run.history.accepted.push({ id, content, readers: to === "#news" ? members : [to] });
    if (run.pause) await sleep(me.random.between(0, 2 * run.pause));
  }
}

/** Ends at the first empty poll that began after the last send was answered. */
async function read({ history }: Run, me: Actor, sendersDone: () => boolean) {
  const pages: Message[][] = [];
  history.polls.set(me.name, pages);
  for (;;) {
    const last = sendersDone();
    const ack = pages.at(-1)?.map(({ id }) => id);
    const { messages } = await me.call("poll_messages", { ack, limit: 200, wait: last ? 0 : 1 });
    pages.push(messages.map(({ id, content }) => ({ id, content })));
    if (last && messages.length === 0) return;
    await sleep(me.random.between(0, 40));
  }
}

async function plan(run: Run, me: Actor) {
  const { created, completions } = run.history;
  while (run.producing) {
    await sleep(20 + run.pause);
    if (created.length - completions.length >= TASKS_OPEN) continue;
    const title = `task ${created.length}`;
    const depends_on = me.random.chance(0.2) ? created.slice(-2).map(({ id }) => id) : [];
    const limits = { retries: 100, timeout_seconds: TASK_TIMEOUT_SECONDS };
    const { task } = await me.call("create_task", { title, depends_on, ...limits, idempotency_key: title });
    created.push({ id: task.id, title });
  }
}

/** Now and then a worker outlasts its task's timeout, and reports after another has taken over. */
async function work({ history }: Run, me: Actor, plannerDone: () => boolean) {
  for (;;) {
    const last = plannerDone();
    const { task } = await me.call("claim_task", { wait: 1 });
    if (!task && last && (await me.call("list_tasks", {})).tasks.length === 0) return;
    if (!task) continue;
    await sleep(me.random.chance(0.03) ? (TASK_TIMEOUT_SECONDS + 1.5) * 1000 : me.random.between(0, 20));
    await me.call("update_task", { task_id: task.id, status: "completed", result: `by ${me.name}` }).then(
      () => history.completions.push({ id: task.id, worker: me.name }),
      (error) => {
        if (!(error instanceof CallError) || error.code !== "not_task_holder") throw error;
      },
    );
  }
}

/** Under steady traffic the next message hides a missed wake. So this waiter gets one thing at a time, and no more. */
async function wake(run: Run, waker: Actor, sleeper: Actor, by: "mail" | "task") {
  for (let n = 0; run.producing; n++) {
    const key = `wake ${n}`;
    const waits: Span[] = [];
    const take = async () => {
      for (;;) {
        if (by === "mail") {
          const [message] = (await sleeper.call("poll_messages", { wait: WAIT_SECONDS }, waits)).messages;
          if (message) return () => sleeper.call("ack_message", { message_id: [message.id] });
        } else {
          const { task } = await sleeper.call("claim_task", { wait: WAIT_SECONDS }, waits);
          if (task) return () => sleeper.call("update_task", { task_id: task.id, status: "completed" });
        }
      }
    };
    const give = async () => {
      // On a busy machine every short pause can end before the waiter sleeps, and a short run would then test nothing.
      await sleep(waker.random.between(0, 400) + (n === 0 ? 4000 : 0));
      if (by === "mail") await waker.call("send_message", { to: sleeper.name, content: key, idempotency_key: key });
      else await waker.call("create_task", { title: key, assignee: sleeper.name, idempotency_key: key });
      return performance.now();
    };
    const [finish, start] = await Promise.all([take(), give()]);
    run.history.wakes.push({ agent: sleeper.name, ready: { start, end: performance.now() }, waits });
    await finish();
  }
}

async function readBack(admin: Client, { stored }: History) {
  for (let more = true, after = 0; more; ) {
    const page = await admin.call("list_messages", { after });
    for (const { id, from, content } of page.messages) if (from !== "broker") stored.messages.push({ id, content });
    [more, after] = [page.more, page.messages.at(-1)?.id ?? after];
  }
  for (let more = true; more; ) {
    const page = await admin.call("list_tasks", { status: "all", limit: 200, after: stored.tasks.at(-1)?.id });
    stored.tasks.push(...page.tasks);
    more = page.more;
  }
}

/** Starts all clients. Half of them speak MCP, and half REST. */
export async function startWorkload(deployment: Deployment, history: History, { seed = "1", pause = 0 }) {
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  const ports = deployment.instances.map(({ port }) => port);
  const network: Network = { ports, lossy: 0, retries: 0, dropped: 0, over: over.signal };
  const run: Run = { history, producing: true, pause };
  const admin = createClient(network, createRandom(seed), deployment.adminToken);
  const { token: quietWorkspace } = await admin.call("create_workspace", { name: "quiet" });

  const enlist = (role: string, count: number, token = deployment.adminToken) =>
    Promise.all(
      Array.from({ length: count }, async (_, n) => {
        const [name, random] = [`${role}-${n}`, createRandom(`${seed} ${role} ${n}`)];
        await createClient(network, random, token).call("register", { name, role });
        return { ...createClient(network, random, token, { as: name, mcp: n % 2 === 0 }), random };
      }),
    );
  const [senders, readers, planners, workers, wakers, sleepers] = await Promise.all([
    enlist("sender", 64),
    enlist("reader", 8),
    enlist("planner", 1),
    enlist("worker", 6),
    enlist("waker", 8, quietWorkspace),
    enlist("sleeper", 8, quietWorkspace),
  ]);
  for (const reader of readers.slice(0, 2)) await reader.call("create_channel", { name: "#news" });

  const surprise = (error: Error) => void (over.signal.aborted || history.surprises.push(error.message));
  const all = (loops: Promise<void>[]) => Promise.all(loops.map((loop) => loop.catch(surprise)));
  const names = readers.map(({ name }) => name);
  let produced = false;
  const loops = Promise.all([
    all([...senders.map((me) => send(run, me, names)), ...planners.map((me) => plan(run, me))]).then(() => {
      produced = true;
    }),
    all(readers.map((me) => read(run, me, () => produced))),
    all(workers.map((me) => work(run, me, () => produced))),
    all(wakers.map((me, n) => wake(run, me, sleepers[n] as Actor, n < 4 ? "mail" : "task"))),
  ]);

  return {
    network,
    /** Lets the clients finish what they have begun, and reads back what is stored. */
    async finish() {
      run.producing = false;
      const late = sleep(120_000, "late", { ref: false });
      if ((await Promise.race([loops, late])) === "late") history.surprises.push("the clients never finished");
      else await readBack(admin, history);
      over.abort();
    },
  };
}
