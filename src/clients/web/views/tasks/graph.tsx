import type { Result } from "../../../sdk/index.ts";
import { useLive } from "../../live.ts";
import { Empty, Loaded } from "../../parts/layout.tsx";
import { Badge } from "../../parts/text.tsx";
import { linkWith } from "../../route.ts";
import { call } from "../../session.ts";
import { placeTasks } from "./layers.ts";

const box = { width: 196, height: 64 };
const gap = { x: 56, y: 20 };
const pitch = { x: box.width + gap.x, y: box.height + gap.y };

/** Crosses the gap between two columns, and ends level. */
const bend = (down: number) => `c24 0 24 ${down} 48 ${down}h${gap.x - 48}`;

function Picture({ tasks }: Result<"get_task_graph">) {
  const places = placeTasks(tasks);
  function cornerOf(id: number) {
    const { column = 0, row = 0 } = places.get(id) ?? {};
    return { x: column * pitch.x, y: row * pitch.y };
  }
  function arrow(from: number, to: number) {
    const [a, b] = [cornerOf(from), cornerOf(to)];
    const [start, end] = [a.y + box.height / 2, b.y + box.height / 2];
    // Past other columns it keeps to the gap between two rows, or it would seem to end at a task in its way.
    const lane = a.y < b.y ? b.y - gap.y / 2 : b.y + box.height + gap.y / 2;
    const way = b.x - a.x > pitch.x ? `${bend(lane - start)}H${b.x - gap.x}${bend(end - lane)}` : bend(end - start);
    return `M${a.x + box.width} ${start}${way}m-6 -4l6 4l-6 4`;
  }
  const corners = tasks.map(({ id }) => cornerOf(id));
  const width = Math.max(...corners.map(({ x }) => x)) + box.width;
  const height = Math.max(...corners.map(({ y }) => y)) + box.height;
  return (
    <div class="graph">
      <svg width={width} height={height} aria-hidden="true">
        {tasks.flatMap(({ id, depends_on }) =>
          depends_on.map((other) => <path key={`${other}-${id}`} d={arrow(other, id)} />),
        )}
      </svg>
      {tasks.map(({ id, title, status, assignee, depends_on }) => {
        const { x, y } = cornerOf(id);
        const style = { left: `${x}px`, top: `${y}px`, width: `${box.width}px`, height: `${box.height}px` };
        return (
          <a key={id} class="card task" href={linkWith({ task: id })} title={title} style={style}>
            <span dir="auto">{title}</span>
            <small>
              #{id} <Badge of={status} /> {assignee}
            </small>
            {depends_on.length > 0 && <span class="unseen">depends on {depends_on.join(", ")}</span>}
          </a>
        );
      })}
    </div>
  );
}

export const Graph = () => (
  <Loaded live={useLive(() => call("get_task_graph", {}), ["task"])}>
    {(graph) =>
      graph.tasks.length === 0 ? (
        <Empty>No recent task depends on another.</Empty>
      ) : (
        <>
          <p class="muted">
            An arrow leads from a task to one that waits for it.{" "}
            {graph.more && `Only ${graph.tasks.length} are drawn, from the newest unfinished ones back.`}
          </p>
          <div class="graph-frame">
            <Picture {...graph} />
          </div>
        </>
      )
    }
  </Loaded>
);
