import { moment, words } from "../format.ts";
import { useLive, useLiveList } from "../live.ts";
import { Heading, Section, Table } from "../parts/layout.tsx";
import { Time } from "../parts/text.tsx";
import { call, isAdmin, me } from "../session.ts";

/** Whether an alert has come since this browser last showed the log. */
export function useUnseenAlert(showing: boolean) {
  const key = `agent-broker:seen-alert:${me.get()?.workspace}:${me.get()?.user}`;
  const newest = useLive(() => call("list_alerts", { limit: 1 }), ["alert"]).data?.alerts[0]?.at;
  if (showing && newest) localStorage.setItem(key, newest);
  return newest !== undefined && newest !== localStorage.getItem(key);
}

async function readAlerts(before?: number) {
  const { alerts, more } = await call("list_alerts", { before, limit: 20 });
  return { items: alerts, next: more && alerts.at(-1)?.id };
}

async function readAudit(before?: number) {
  const { entries, more } = await call("list_audit", { before });
  return { items: entries, next: more && entries.at(-1)?.id };
}

const describe = (details: Record<string, unknown>) =>
  Object.entries(details)
    .map(([name, value]) => `${words(name)}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join(" · ");

const Audit = () => (
  <Section title="Audit log">
    <Table
      list={useLiveList(readAudit, ["audit"])}
      keyOf={({ id }) => id}
      wide="Details"
      empty="Nothing has been recorded."
      columns={{
        Action: ({ action }) => <code>{action}</code>,
        By: ({ by }) => by,
        Details: ({ details }) => describe(details),
        When: ({ at }) => <Time at={at} as={moment} />,
      }}
    />
  </Section>
);

export const Log = () => (
  <>
    <Heading title="Log" />
    <Section title="Alerts">
      <Table
        list={useLiveList(readAlerts, ["alert"])}
        keyOf={({ id }) => id}
        wide="What happened"
        empty="No alerts."
        columns={{
          Alert: ({ kind }) => <span class="badge warn">{words(kind)}</span>,
          "What happened": ({ text }) => text,
          When: ({ at }) => <Time at={at} as={moment} />,
        }}
      />
    </Section>
    {isAdmin() && <Audit />}
  </>
);
