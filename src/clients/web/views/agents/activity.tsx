import type { Result } from "../../../sdk/index.ts";
import { number, timeOfDay } from "../../format.ts";
import { useLive } from "../../live.ts";
import { Loaded, Section } from "../../parts/layout.tsx";
import { call } from "../../session.ts";
import { createStore } from "../../store.ts";

const spans = { "15 min": 15, "1 hour": 60, "24 hours": 1440 };
const chosen = createStore(spans["15 min"]);

interface ChartProps {
  title: string;
  series: Result<"get_activity">["messages"];
  start: number;
  step: number;
  tone: string;
}

function Chart({ title, series: { counts, counted_since }, start, step, tone }: ChartProps) {
  const total = counts.reduce((sum, count) => sum + count, 0);
  const peak = Math.max(...counts);
  const at = (index: number) => timeOfDay(new Date(start + index * step));
  const uncounted = counted_since ? (Date.parse(counted_since) - start) / step : 0;
  return (
    <figure class={`card chart ${tone}`}>
      <figcaption>
        {title} <strong>{number(total)}</strong>
        {counted_since && ` since ${timeOfDay(new Date(counted_since))}`}
        {peak > 0 && (
          <span class="muted">
            peak {number(peak)} in {step < 60_000 ? `${step / 1000} s` : `${step / 60_000} min`}
          </span>
        )}
      </figcaption>
      <svg viewBox={`0 0 ${counts.length} 1`} preserveAspectRatio="none" role="img" aria-label={`${title} over time`}>
        {uncounted > 0 && (
          <rect class="uncounted" width={uncounted} height="1">
            <title>Too far back to count</title>
          </rect>
        )}
        {counts.map((count, index) => {
          const height = count && Math.max(count / peak, 0.04);
          return (
            <rect key={index} x={index + 0.12} y={1 - height} width="0.76" height={height}>
              <title>{`${at(index)}: ${number(count)}`}</title>
            </rect>
          );
        })}
      </svg>
      <div class="axis">
        <span>{at(0)}</span>
        <span>now</span>
      </div>
    </figure>
  );
}

export function Activity() {
  const minutes = chosen.use();
  const live = useLive(() => call("get_activity", { minutes }), ["time"], "", minutes);
  const choices = Object.entries(spans).map(([label, span]) => (
    <button key={label} type="button" aria-pressed={span === minutes} onClick={() => chosen.set(span)}>
      {label}
    </button>
  ));
  return (
    <Section title="Activity" tools={<div class="choice">{choices}</div>}>
      <div class="charts">
        <Loaded live={live}>
          {({ start, step_seconds, messages, completed_tasks }) => {
            const axis = { start: Date.parse(start), step: step_seconds * 1000 };
            return (
              <>
                <Chart title="Messages" tone="info" series={messages} {...axis} />
                <Chart title="Tasks completed" tone="good" series={completed_tasks} {...axis} />
              </>
            );
          }}
        </Loaded>
      </div>
    </Section>
  );
}
