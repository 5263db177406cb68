import { useState } from "preact/hooks";
import { useLive, useLiveList } from "../live.ts";
import { Search } from "../parts/form.tsx";
import { Heading, Section, Table } from "../parts/layout.tsx";
import { Prose, Time } from "../parts/text.tsx";
import { call } from "../session.ts";

function Reservations() {
  const { data, error } = useLive(() => call("list_reservations", {}), ["reservation", "time"]);
  return (
    <Section
      title="Reserved files"
      tools={data?.more && <span class="muted">The first {data.reservations.length} by path</span>}
    >
      <Table
        list={{ data: data?.reservations, error }}
        keyOf={({ holder, repo, path }) => `${holder} ${repo} ${path}`}
        wide="Reason"
        empty="No agent has reserved a file."
        columns={{
          Path: ({ path }) => <code>{path}</code>,
          Holder: ({ holder }) => holder,
          Reason: ({ reason }) => reason,
          Repository: ({ repo }) => repo ?? "any",
          Expires: ({ expires_at }) => <Time at={expires_at} />,
        }}
      />
    </Section>
  );
}

export function State() {
  const [prefix, setPrefix] = useState("");
  async function read(after?: string) {
    const { entries, more } = await call("get_state", { prefix, after });
    return { items: entries, next: more && entries.at(-1)?.key };
  }
  return (
    <>
      <Heading title="State">
        <Search label="Keys that start with" onSearch={setPrefix} />
      </Heading>
      <Table
        list={useLiveList(read, ["state", "time"], prefix)}
        keyOf={({ key }) => key}
        wide="Value"
        empty={prefix ? "No key starts with that." : "Nothing is stored. Agents share values with set_state."}
        columns={{
          Key: ({ key }) => <code>{key}</code>,
          Value: ({ value }) => (
            <div class="mono">
              <Prose text={value} fold={300} />
            </div>
          ),
          Version: ({ version }) => version,
          By: ({ updated_by }) => updated_by,
          Updated: ({ updated_at }) => <Time at={updated_at} />,
          Expires: ({ expires_at }) => expires_at && <Time at={expires_at} />,
        }}
      />
      <Reservations />
    </>
  );
}
