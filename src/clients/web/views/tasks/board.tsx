import type { Result } from "../../../sdk/index.ts";
import { number, words } from "../../format.ts";
import { useLive, useLiveList } from "../../live.ts";
import { Empty, Loaded, More } from "../../parts/layout.tsx";
import { Badge, toneOf } from "../../parts/text.tsx";
import { linkWith } from "../../route.ts";
import { call } from "../../session.ts";

type Task = Result<"list_latest_tasks">["tasks"][number];
type Status = Task["status"];

const columns: Status[][] = [["blocked"], ["pending"], ["in_progress"], ["completed"], ["failed", "cancelled"]];
const BLOCKERS = 3;

export const assigneeOf = ({ assignee, for_role }: Task) => assignee ?? (for_role && `role:${for_role}`);

function Card({ task }: { task: Task }) {
  const { id, title, priority, status, blocked_by = [] } = task;
  const blockers = blocked_by.slice(0, BLOCKERS).map((other) => `#${other}`);
  return (
    <a class="card task" href={linkWith({ task: id })}>
      <span class="clamped" dir="auto">
        {title}
      </span>
      <small>
        #{id} {priority !== "normal" && <Badge of={priority} />} {assigneeOf(task)}
      </small>
      {status === "blocked" && (
        <small>
          waits for {blockers.join(", ")}
          {blocked_by.length > BLOCKERS && ", …"}
        </small>
      )}
    </a>
  );
}

function Column({ status, count }: { status: Status; count: number | undefined }) {
  async function read(before?: number) {
    const { tasks, more } = await call("list_latest_tasks", { status, before });
    return { items: tasks, next: more && tasks.at(-1)?.id };
  }
  const list = useLiveList(read, ["task"]);
  return (
    <section class="column" aria-label={words(status)}>
      <h2>
        <span class={`dot ${toneOf(status)}`} />
        {words(status).replace(/^./, (first) => first.toUpperCase())}{" "}
        <span class="muted">{count !== undefined && number(count)}</span>
      </h2>
      <Loaded live={list}>{(tasks) => tasks.map((task) => <Card key={task.id} task={task} />)}</Loaded>
      <More list={list} />
    </section>
  );
}

export function Board() {
  const counts = useLive(() => call("list_tasks", { limit: 1 }), ["task"]).data?.counts;
  if (counts && Object.values(counts).every((count) => count === 0)) {
    return <Empty>The board is empty. Agents claim the tasks that you, or they, create.</Empty>;
  }
  return (
    <div class="board">
      {columns.map((statuses) => (
        <div key={statuses[0]}>
          {statuses.map((status) => (
            <Column key={status} status={status} count={counts?.[status]} />
          ))}
        </div>
      ))}
    </div>
  );
}
