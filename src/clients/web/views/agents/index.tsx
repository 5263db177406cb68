import { useState } from "preact/hooks";
import type { Result } from "../../../sdk/index.ts";
import { number } from "../../format.ts";
import { change, useLiveList } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { Ask } from "../../parts/dialog.tsx";
import { Search } from "../../parts/form.tsx";
import { Heading, Section, Table, type ViewProps } from "../../parts/layout.tsx";
import { Badge, Time } from "../../parts/text.tsx";
import { linkTo } from "../../route.ts";
import { brokerUrl, call, isAdmin, mayChange, me, myAddress } from "../../session.ts";
import { linkToPair } from "../messages/place.ts";
import { Activity } from "./activity.tsx";
import { FirstAgent } from "./first-agent.tsx";

type Peer = Result<"list_peers">["peers"][number];

const PATHS = 3;

const Name = ({ name, role, owner, online }: Peer) => (
  <div class="agent">
    <span class={`dot ${online ? "good" : "plain"}`} role="img" aria-label={online ? "online" : "offline"} />
    <div>
      <a href={linkToPair([myAddress(), name])} title={`Write to ${name}`}>
        {name}
      </a>
      <small>
        {role} · {owner}
      </small>
    </div>
  </div>
);

const Status = ({ left, online, wakeable, status, paused }: Peer) => (
  <>
    <Badge of={left ? "left" : online ? status : wakeable ? "wakeable" : "offline"} /> {paused && <Badge of="paused" />}
  </>
);

const Doing = ({ note, tasks }: Peer) => (
  <>
    {tasks?.map(({ id, title }) => (
      <div key={id} class="clamped">
        <a href={linkTo("tasks", { task: id })}>#{id}</a> <bdi>{title}</bdi>
      </div>
    ))}
    {note && (
      <div class="muted clamped" title={note}>
        {note}
      </div>
    )}
  </>
);

const Files = ({ reservations = [] }: Peer) => (
  <>
    {reservations.slice(0, PATHS).map((path) => (
      <div key={path}>
        <code>{path}</code>
      </div>
    ))}
    {reservations.length > PATHS && <a href={linkTo("state")}>and more</a>}
  </>
);

function Pause({ name, owner, paused }: Peer) {
  if (!isAdmin() && !(mayChange() && owner === me.get()?.user)) return null;
  const verb = paused ? "Resume" : "Pause";
  return (
    <Action label={`${verb} ${name}`} run={() => change(paused ? "resume" : "pause", { agent: name })}>
      {verb}
    </Action>
  );
}

export function Agents({ summary }: ViewProps) {
  const [filter, setFilter] = useState("");
  const [withLeft, setWithLeft] = useState(false);
  async function read(offset = 0) {
    const { peers, more } = await call("find_agents", { search: filter.trim(), include_left: withLeft, offset });
    return { items: peers, next: more && offset + peers.length };
  }
  const list = useLiveList(read, ["agent", "task", "reservation", "time"], `${withLeft} ${filter}`);
  const nobody = list.data?.length === 0 && !filter;
  const tools = (
    <>
      <label class="muted">
        <input type="checkbox" checked={withLeft} onChange={() => setWithLeft(!withLeft)} /> Include those that left
      </label>
      {!nobody && <Search label="Filter" onSearch={setFilter} />}
    </>
  );
  return (
    <>
      <Heading title="Agents">
        {isAdmin() && !summary?.paused && (
          <Ask button="Pause all" submit="Pause the workspace" onSubmit={() => change("pause", {})}>
            <p>No agent wakes, claims a task or spawns until you resume. Work under way goes on, and mail is kept.</p>
          </Ask>
        )}
      </Heading>
      {nobody ? <FirstAgent url={summary?.url ?? brokerUrl} /> : <Activity />}
      <Section title={`${summary ? number(summary.online_count) : ""} online`} tools={tools}>
        <Table
          list={list}
          keyOf={({ name }) => name}
          wide="Doing"
          empty={filter ? "No agent matches." : "No agent is here yet."}
          columns={{
            Agent: Name,
            Status,
            Doing,
            Files,
            Seen: ({ last_seen }) => <Time at={last_seen} />,
            Actions: Pause,
          }}
        />
      </Section>
    </>
  );
}
