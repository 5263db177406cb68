/**
 * The board's rules in their plainest form, to compare the server with. Only `lead` creates and manages. Each method
 * gives an error code, or nothing when the call should succeed.
 */
export function createModel(roles: Record<string, string>) {
  const tasks = [];
  const ranks = ["urgent", "high", "normal", "low"];
  const byId = (id) => tasks[id - 1];
  const blockers = (task) => task.depends_on.filter((id) => byId(id).state !== "completed");
  const statusOf = (task) => (task.state === "pending" && blockers(task).length > 0 ? "blocked" : task.state);
  const holds = (who, task) => task.state === "in_progress" && task.assignee === who;
  const hasEnded = (task) => !["pending", "in_progress"].includes(task.state);
  const reaches = (from, to) => from === to || byId(from).depends_on.some((id) => reaches(id, to));
  const mayTake = (who, task) =>
    statusOf(task) === "pending" &&
    (task.assignee ? task.assignee === who : (task.for_role ?? roles[who]) === roles[who]);
  const putBack = (task) => void Object.assign(task, { state: "pending", assignee: undefined });
  let now = 0;

  function aim(task, assignee) {
    if (assignee in roles) task.assignee = assignee;
    else Object.assign(task, { assignee: undefined, for_role: assignee.split(":")[1] });
  }

  function countFailure(task) {
    if (++task.failures > task.retries) task.state = "failed";
    else putBack(task);
  }

  function claim(who, task) {
    if (holds(who, task)) return;
    if (!mayTake(who, task)) return "task_not_claimable";
    Object.assign(task, { state: "in_progress", assignee: who, attempt: task.attempt + 1, claimedAt: now });
    task.finishes.delete(who);
  }

  function finish(who, task, status) {
    if (task.finishes.get(who) === status) return;
    if (status === "completed" && task.state === "pending" && claim(who, task)) return "task_not_claimable";
    if (!holds(who, task)) {
      const wasAnothers = task.state !== "pending" && task.attempt > 0 && task.finishes.get(who) !== task.state;
      return wasAnothers ? "not_task_holder" : "invalid_transition";
    }
    task.finishes.set(who, status);
    if (status === "completed") task.state = status;
    else countFailure(task);
  }

  function makePending(who, task) {
    if (task.state === "pending") return blockers(task).length > 0 ? "invalid_transition" : undefined;
    if (task.state === "in_progress") return holds(who, task) || who === "lead" ? putBack(task) : "not_task_holder";
    if (who !== "lead") return "forbidden";
    if (task.state === "completed") return "invalid_transition";
    putBack(Object.assign(task, { failures: 0, losses: 0 }));
  }

  return {
    size: () => tasks.length,

    create({ assignee, ...fields }) {
      const fresh = { id: tasks.length + 1, state: "pending", attempt: 0, failures: 0, losses: 0, finishes: new Map() };
      tasks.push({ ...fields, ...fresh });
      aim(tasks.at(-1), assignee);
    },

    /** Gives the id that a claim without one should get. */
    claimNext(who) {
      const ready = tasks.filter((task) => mayTake(who, task));
      ready.sort((a, b) => ranks.indexOf(a.priority) - ranks.indexOf(b.priority));
      const task = tasks.find((candidate) => holds(who, candidate)) ?? ready[0];
      if (task) claim(who, task);
      return task?.id;
    },

    heldBy: (who) => tasks.filter((task) => holds(who, task)).map(({ id }) => id),

    status(who, id, status) {
      const task = byId(id);
      if (status === "in_progress") return claim(who, task);
      if (status === "pending") return makePending(who, task);
      if (status !== "cancelled") return finish(who, task, status);
      if (who !== "lead") return "forbidden";
      if (hasEnded(task) && task.state !== status) return "invalid_transition";
      task.state = status;
    },

    assignee(id, assignee) {
      const task = byId(id);
      if (hasEnded(task)) return "invalid_transition";
      if (task.state === "in_progress" && task.assignee !== assignee) putBack(task);
      aim(task, assignee);
    },

    priority(id, priority) {
      if (byId(id).state === "completed" && byId(id).priority !== priority) return "invalid_transition";
      byId(id).priority = priority;
    },

    depends_on(id, ids) {
      if (String(ids) === String(byId(id).depends_on)) return;
      if (byId(id).state !== "pending") return "invalid_transition";
      if (ids.some((other) => reaches(other, id))) return "dependency_cycle";
      byId(id).depends_on = ids;
    },

    leave(who) {
      for (const task of tasks.filter((candidate) => holds(who, candidate))) {
        if (++task.losses === 3) task.state = "failed";
        else putBack(task);
      }
    },

    pass(seconds) {
      now += seconds;
      for (const task of tasks) {
        if (task.state === "in_progress" && now - task.claimedAt >= task.timeout_seconds) countFailure(task);
      }
    },

    /** What `list_tasks` should show. */
    listing: () =>
      tasks.map((task) => {
        const { id, priority, attempt, assignee, for_role } = task;
        const blocked_by = blockers(task).length > 0 ? blockers(task) : undefined;
        return { id, status: statusOf(task), priority, attempt, assignee, for_role, blocked_by };
      }),
  };
}
