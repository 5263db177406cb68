import { call, use, wokenAs } from "../support/real-clients/index.ts";

/** Reads the inbox, acknowledges it, and gives what was in it. */
function* readMail() {
  const { messages } = yield use("poll_messages");
  if (messages.length > 0) yield use("ack_message", { message_id: messages.map(({ id }) => id) });
  return messages;
}

/** Windows named `pm`, `planner` and `dev`, registered as strict, carry a feature from one prompt to its acceptance. */
export function* featureTeam({ prompt }) {
  const me = wokenAs(prompt);
  if (!me) {
    yield use("create_task", { title: "Write the spec", assignee: "role:planner" });
    return "asked for a spec";
  }
  if (me !== "pm") {
    const { task } = yield use("claim_task");
    if (!task) return "nothing to do";
    yield use("update_task", { task_id: task.id, status: "completed", result: `Finished: ${task.title}` });
    return `finished ${task.id}`;
  }
  if ((yield* readMail()).length === 0) return "no news";
  const { tasks } = yield use("list_tasks", { status: "all" });
  const last = tasks.at(-1);
  const next = { "Write the spec": "Build the feature", "Build the feature": "Fix what failed acceptance" }[last.title];
  if (!next) return "accepted";
  yield use("create_task", { title: next, assignee: "role:developer", depends_on: [last.id] });
  return `handed over ${next}`;
}

/** The coordinator agent has three subagents review in parallel, one of which fails once. */
export function* parallelReview({ prompt }) {
  const startWorker = (id) => call("Agent", { description: "worker", prompt: `WORK ON ${id}` });
  const taskId = /WORK ON (\d+)/.exec(prompt)?.[1];
  if (taskId) {
    yield use("register", { role: "worker" });
    const { task } = yield use("claim_task", { task_id: taskId });
    const status = task.title === "tests" && task.attempt === 1 ? "failed" : "completed";
    yield use("update_task", { task_id: task.id, status, result: `${task.title} ok` });
    return "worked";
  }
  if (prompt.includes("task-notification")) return "noted";
  if (!prompt.includes("COORDINATE")) {
    yield call("Agent", { description: "review", prompt: "COORDINATE", subagent_type: "broker:broker-coordinator" });
    return "delegated";
  }

  yield use("register", { role: "supervisor" });
  const created = yield ["logic", "security", "tests"].map((title) => use("create_task", { title, retries: 1 }));
  yield created.map(({ task }) => startWorker(task.id));
  const results = [];
  for (let { task } of created) {
    for (let after = 0, workers = 1; task.status !== "completed"; ) {
      const seen = yield use("watch_task", { task_id: task.id, wait: 60, after });
      task = seen.task;
      after = seen.events.at(-1)?.id ?? after;
      if (task.status === "pending" && task.attempt === workers) {
        workers++;
        yield startWorker(task.id);
      }
    }
    results.push(task.result);
  }
  return `merged: ${results.join(", ")}`;
}
