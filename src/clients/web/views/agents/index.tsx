import { useState } from "preact/hooks";
import type { Result } from "../../../sdk/index.ts";
import { number } from "../../format.ts";
import { change, readPages, useLive } from "../../live.ts";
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

const ROWS = 50;
const PATHS = 3;

/** All of them, since those online come first and the filter looks at everything. */
async function readPeers(include_left: boolean) {
  const { items } = await readPages(async (after?: string) => {
    const { peers, more } = await call("list_peers", { after, include_left });
    return { items: peers, next: more && peers.at(-1)?.name };
  });
  return items.sort((a, b) => Number(b.online) - Number(a.online) || Number(!!a.left) - Number(!!b.left));
}

function matches({ name, owner, role, status, note, repo, tasks = [], reservations = [] }: Peer, filter: string) {
  const texts = [name, owner, role, status, note, repo, ...tasks.map(({ title }) => title), ...reservations];
  return texts.some((text) => text?.toLowerCase().includes(filter));
}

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
  const [rows, setRows] = useState(ROWS);
  const { data, error } = useLive(
    () => readPeers(withLeft),
    ["agent", "task", "reservation", "time"],
    "",
    Number(withLeft),
  );
  const found = data?.filter((peer) => matches(peer, filter.trim().toLowerCase()));
  const showMore = found && found.length > rows ? () => setRows(rows + ROWS) : undefined;
  const tools = (
    <>
      <label class="muted">
        <input type="checkbox" checked={withLeft} onChange={() => setWithLeft(!withLeft)} /> Include those that left
      </label>
      {(data?.length !== 0 || filter) && <Search label="Filter" onSearch={setFilter} />}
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
      {data?.length === 0 ? <FirstAgent url={summary?.url ?? brokerUrl} /> : <Activity />}
      <Section
        title={
          data ? `${number(data.filter((peer) => peer.online).length)} of ${number(data.length)} online` : "Online"
        }
        tools={tools}
      >
        <Table
          list={{ data: found?.slice(0, rows), error, showMore }}
          keyOf={({ name }) => name}
          wide="Doing"
          empty={data?.length ? "No agent matches." : "No agent is here yet."}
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
