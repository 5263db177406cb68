import type { Arguments, Result } from "../sdk/index.ts";
import { indented, localTime } from "./format.ts";
import { actingClient } from "./session.ts";
import { table } from "./table.ts";
import { type Common, oneLine, show } from "./terminal.ts";

type Task = Result<"watch_task">["task"];

const ids = (list?: number[]) => list?.map((id) => `#${id}`).join(" ");
const holder = ({ assignee, for_role }: Task) => assignee ?? (for_role && `role:${for_role}`);

const countsLine = (counts: Record<string, number>) =>
  Object.entries(counts)
    .flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []))
    .join(", ") || "none";

function describe({ task, events }: Result<"watch_task">) {
  const facts = [task.status, `${task.priority} priority`, `created by ${task.created_by}`];
  if (holder(task)) facts.push(`for ${holder(task)}`);
  if (task.blocked_by) facts.push(`waits for ${ids(task.blocked_by)}`);
  const history = table(events, {
    when: ({ at }) => localTime(at),
    by: ({ by }) => by,
    change: ({ change }) => change,
    note: ({ note }) => note,
  });
  return [
    `#${task.id}  ${oneLine(task.title)}\n${facts.join(", ")}`,
    task.description && `Description:\n${indented(task.description)}`,
    task.result && `Result:\n${indented(task.result)}`,
    history,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export async function tasks(
  id: number | undefined,
  options: Common & Arguments<"list_tasks"> & { createdBy?: string },
) {
  const client = actingClient(options);
  if (id !== undefined) {
    const one = await client.call("watch_task", { task_id: id });
    return show(options, one, () => describe(one));
  }

  const { status, assignee, createdBy: created_by, limit, after } = options;
  const board = await client.call("list_tasks", { status, assignee, created_by, limit, after });
  await show(options, board, () => {
    const rows = table(board.tasks, {
      id: (task) => task.id,
      status: (task) => task.status,
      priority: (task) => task.priority,
      assignee: holder,
      "waits for": (task) => ids(task.blocked_by),
      title: (task) => task.title,
    });
    const more = board.more ? `\nMore follow: add --after ${board.tasks.at(-1)?.id}` : "";
    return `${board.tasks.length > 0 ? rows : "No task matches."}${more}\n\nOn the board: ${countsLine(board.counts)}.`;
  });
}
