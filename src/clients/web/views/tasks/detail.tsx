import type { ComponentChildren } from "preact";
import { moment, words } from "../../format.ts";
import { useLive } from "../../live.ts";
import { Toast } from "../../parts/action.tsx";
import { Dialog } from "../../parts/dialog.tsx";
import { Loaded } from "../../parts/layout.tsx";
import { Badge, Prose, Time } from "../../parts/text.tsx";
import { go, linkWith } from "../../route.ts";
import { call, mayChange } from "../../session.ts";
import { assigneeOf } from "./board.tsx";
import { Steering } from "./forms.tsx";

/** The task with its whole history, which comes a page at a time. */
async function readTask(task_id: number) {
  let { task, events, more } = await call("watch_task", { task_id });
  while (more) {
    const next = await call("watch_task", { task_id, after: events.at(-1)?.id });
    [task, events, more] = [next.task, [...events, ...next.events], next.more];
  }
  return { task, events };
}

const links = (ids: number[] | undefined) =>
  ids?.map((id) => (
    <a key={id} href={linkWith({ task: id })}>
      #{id}
    </a>
  ));

const Fact = ({ name, children }: { name: string; children: ComponentChildren }) =>
  children ? (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  ) : null;

const Passage = ({ title, text }: { title: string; text: string | undefined }) =>
  text ? (
    <div>
      <h3>{title}</h3>
      <Prose text={text} />
    </div>
  ) : null;

export function Detail({ id }: { id: number }) {
  const live = useLive(() => readTask(id), ["task"], String(id));
  return (
    <Dialog drawer title={`#${id} ${live.data?.task.title ?? ""}`} onClose={() => go(linkWith({ task: "" }))}>
      <Loaded live={live}>
        {({ task, events }) => (
          <div class="detail">
            <dl>
              <Fact name="Status">
                <Badge of={task.status} />
              </Fact>
              <Fact name="Priority">{task.priority}</Fact>
              <Fact name="Assignee">{assigneeOf(task) ?? "anyone"}</Fact>
              <Fact name="Created by">{task.created_by}</Fact>
              <Fact name="Attempt">{task.attempt > 1 && task.attempt}</Fact>
              <Fact name="Depends on">{links(task.depends_on)}</Fact>
              <Fact name="Waits for">{links(task.blocked_by)}</Fact>
            </dl>
            {mayChange() && <Steering task={task} />}
            <Passage title="Description" text={task.description} />
            <Passage title="Result" text={task.result} />
            <Passage title="Metadata" text={task.metadata && JSON.stringify(task.metadata, null, 2)} />
            <div>
              <h3>History</h3>
              <ol class="history">
                {events.map((event) => (
                  <li key={event.id}>
                    <Time at={event.at} as={moment} />
                    <strong>{words(event.change)}</strong> by {event.by}
                    {event.note && <Prose text={event.note} />}
                  </li>
                ))}
              </ol>
            </div>
          </div>
        )}
      </Loaded>
      {/* The page's own is behind the dialog. */}
      <Toast />
    </Dialog>
  );
}
