import type { Result } from "../../sdk/index.ts";
import { dollars, duration } from "../format.ts";
import { change, useLive, useLiveList } from "../live.ts";
import { Ask } from "../parts/dialog.tsx";
import { Field, type Values } from "../parts/form.tsx";
import { Heading, Section, Table } from "../parts/layout.tsx";
import { Badge, Prose, Time } from "../parts/text.tsx";
import { call, mayChange } from "../session.ts";

type Run = Result<"list_runs">["runs"][number];
type Profile = Result<"list_profiles">["profiles"][number];

async function readRuns(before?: number) {
  const { runs, more } = await call("list_runs", { before });
  return { items: runs, next: more && runs.at(-1)?.id };
}

function Spawn({ profiles }: { profiles: Profile[] }) {
  const options = profiles.map(({ name, runner }) => ({
    value: JSON.stringify({ profile: name, runner }),
    label: `${name} on ${runner}`,
  }));
  const spawn = ({ offer = "", task = "", cwd }: Values, idempotency_key: string) =>
    change("spawn_agent", { ...JSON.parse(offer), task, cwd, idempotency_key });
  return (
    <Ask main button="Spawn an agent" submit="Spawn" onSubmit={spawn}>
      <Field label="Profile" name="offer" options={options} />
      <Field label="Task" name="task" rows={5} required hint="All it needs to know. Its result comes to your inbox." />
      <Field label="Folder" name="cwd" hint="On the runner's machine. Leave it empty for the profile's own." />
    </Ask>
  );
}

function Outcome({ run }: { run: Run }) {
  const ending = run.signal ? `Ended by ${run.signal}` : run.exit_code ? `Exit status ${run.exit_code}` : "";
  const branch = run.branch && `Branch ${run.branch} ${run.commit?.slice(0, 10) ?? ""}`;
  const text = [run.error, run.result?.trim(), ending, run.stderr?.trim(), branch].filter(Boolean).join("\n");
  return (
    <div>
      <Prose text={run.task} fold={200} />
      {text && (
        <div class="quoted">
          <Prose text={text} fold={200} />
        </div>
      )}
    </div>
  );
}

const Stop = ({ name }: Run) => (
  <Ask button="Stop" title={`Stop ${name}`} submit="Stop it" danger onSubmit={() => change("stop_agent", { name })}>
    <p>This ends the agent and every process it started. Its tasks go back to the board.</p>
  </Ask>
);

export function Runs() {
  const runs = useLiveList(readRuns, ["run", "time"]);
  const offered = useLive(() => call("list_profiles", {}), ["run", "time"]);
  const usable = offered.data?.profiles.filter((profile) => !profile.error) ?? [];
  const cost = runs.data?.reduce((sum, run) => sum + (run.cost_usd ?? 0), 0);
  return (
    <>
      <Heading title="Runs">
        {!!cost && <span class="muted">{dollars(cost)} for the runs shown</span>}
        {mayChange() && usable.length > 0 && <Spawn profiles={usable} />}
      </Heading>
      <Table
        list={runs}
        keyOf={(run) => run.id}
        wide="Task and result"
        empty="No agent has been spawned yet."
        columns={{
          Agent: (run) => (
            <div>
              <strong>{run.name}</strong>
              <small>by {run.spawned_by}</small>
            </div>
          ),
          Status: (run) => (
            <>
              <Badge of={run.status} /> {run.late && <Badge of="late" />}
            </>
          ),
          "Task and result": (run) => <Outcome run={run} />,
          Runner: (run) => run.runner,
          Started: (run) => <Time at={run.started_at} />,
          Took: (run) => duration((run.ended_at ? Date.parse(run.ended_at) : Date.now()) - Date.parse(run.started_at)),
          Cost: (run) => run.cost_usd !== undefined && dollars(run.cost_usd),
          Actions: (run) => mayChange() && !run.ended_at && <Stop {...run} />,
        }}
      />
      <Section title="Profiles">
        {!!offered.data?.profiles.length && offered.data.hint && <p class="error">{offered.data.hint}</p>}
        <Table
          list={{ data: offered.data?.profiles, error: offered.error }}
          keyOf={({ name, runner }) => `${runner}/${name}`}
          wide="Description"
          empty={offered.data?.hint}
          columns={{
            Profile: ({ name }) => <strong>{name}</strong>,
            Description: ({ description, error }) => (error ? <span class="bad">{error}</span> : description),
            Model: ({ model }) => model,
            Runner: ({ runner }) => runner,
            Status: ({ is_running, on_demand }) =>
              (is_running || on_demand) && <Badge of={is_running ? "running" : "on_demand"} />,
          }}
        />
      </Section>
    </>
  );
}
