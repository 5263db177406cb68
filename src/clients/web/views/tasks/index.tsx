import { Heading, type ViewProps } from "../../parts/layout.tsx";
import { linkTo } from "../../route.ts";
import { mayChange } from "../../session.ts";
import { Board } from "./board.tsx";
import { Detail } from "./detail.tsx";
import { NewTask } from "./forms.tsx";
import { Graph } from "./graph.tsx";

export const Tasks = ({ params: { graph, task } }: ViewProps) => (
  <>
    <Heading title="Tasks">
      <div class="choice">
        <a href={linkTo("tasks")} aria-current={!graph && "page"}>
          Board
        </a>
        <a href={linkTo("tasks", { graph: 1 })} aria-current={!!graph && "page"}>
          Graph
        </a>
      </div>
      {mayChange() && <NewTask />}
    </Heading>
    {graph ? <Graph /> : <Board />}
    {task && <Detail id={Number(task)} />}
  </>
);
