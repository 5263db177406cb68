import type { Arguments, Result } from "../../../sdk/index.ts";
import { change, useLive } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { Ask } from "../../parts/dialog.tsx";
import { Field, type Values } from "../../parts/form.tsx";
import { call } from "../../session.ts";
import { assigneeOf } from "./board.tsx";

type Task = Result<"watch_task">["task"];

const priorities: Task["priority"][] = ["low", "normal", "high", "urgent"];

function Assignee({ initial }: { initial?: string | undefined }) {
  const peers = useLive(() => call("list_peers", {}), []).data?.peers ?? [];
  const suggestions = [...new Set([...peers.map(({ role }) => `role:${role}`), ...peers.map(({ name }) => name)])];
  return <Field label="Assignee" name="assignee" placeholder="Anyone" initial={initial} suggestions={suggestions} />;
}

function create({ title = "", depends_on = "", assignee, ...fields }: Values, idempotency_key: string) {
  const ids = depends_on.split(/[\s,#]+/).filter(Boolean);
  if (!ids.every((id) => /^\d+$/.test(id))) throw new Error("Name what it depends on by number, such as: 12, 14");
  return change("create_task", {
    ...fields,
    title,
    assignee: assignee?.trim(),
    depends_on: ids.map(Number),
    idempotency_key,
  });
}

export const NewTask = () => (
  <Ask main button="New task" submit="Create" onSubmit={create}>
    <Field label="Title" name="title" required />
    <Field label="Description" name="description" rows={4} />
    <div class="pair">
      <Assignee />
      <Field label="Priority" name="priority" options={priorities} initial="normal" />
    </div>
    <Field label="Depends on" name="depends_on" placeholder="12, 14" />
  </Ask>
);

export function Steering({ task }: { task: Task }) {
  const { id, status } = task;
  const update = (args: Omit<Arguments<"update_task">, "task_id">) => change("update_task", { ...args, task_id: id });
  const stopped = status === "failed" || status === "cancelled";
  return (
    <div class="buttons">
      {!stopped && status !== "completed" && (
        <>
          <Ask
            button="Reassign"
            submit="Reassign"
            onSubmit={(to) => update({ assignee: to.assignee?.trim() || "none" })}
          >
            <Assignee initial={assigneeOf(task)} />
            {status === "in_progress" && <p>{task.assignee} loses the task, and is told.</p>}
          </Ask>
          <Ask button="Set priority" submit="Save" onSubmit={update}>
            <Field label="Priority" name="priority" options={priorities} initial={task.priority} />
          </Ask>
          <Action run={() => update({ status: "cancelled" })}>Cancel task</Action>
        </>
      )}
      {stopped && <Action run={() => update({ status: "pending" })}>Reopen</Action>}
      <Ask button="Add a note" submit="Add" onSubmit={update}>
        <Field label="Note" name="note" rows={4} required />
      </Ask>
    </div>
  );
}
