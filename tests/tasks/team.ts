import type { TestBroker } from "../support/harness.ts";

/** Short ways to call the task tools as one agent or person. */
export function withTasks(caller) {
  return {
    ...caller,
    create: async (title = "A task", args = {}) => (await caller.call("create_task", { title, ...args })).task.id,
    claim: async (task_id?: number) => (await caller.call("claim_task", { task_id })).task,
    update: async (task_id: number, args) => (await caller.call("update_task", { task_id, ...args })).task,
    refused: (task_id: number, args) => caller.fail("update_task", { task_id, ...args }),
    task: async (task_id: number) => (await caller.call("watch_task", { task_id })).task,
    events: async (task_id: number) => (await caller.call("watch_task", { task_id })).events,
    /** The text of its unread task notices, which it acknowledges. */
    async notices() {
      const { messages } = await caller.call("poll_messages", { from: "broker", type: "task", limit: 200 });
      if (messages.length > 0) await caller.call("ack_message", { message_id: messages.map(({ id }) => id) });
      return messages.map(({ content }) => content);
    },
  };
}

/** A workspace in which one user has `lead`, and another has the workers `ann` and `bob`. */
export async function team(broker: TestBroker) {
  const workspace = await broker.workspace();
  const [owner, other] = await Promise.all([workspace.user("owner"), workspace.user("other")]);
  const join = async (name: string, args = {}, user = other) => withTasks(await user.agent(name, args));
  const [lead, ann, bob] = await Promise.all([
    join("lead", {}, owner),
    join("ann", { role: "worker" }),
    join("bob", { role: "worker" }),
  ]);
  return { ...workspace, owner, other, join, lead, ann, bob };
}
