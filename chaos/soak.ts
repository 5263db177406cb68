import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { check } from "./check.ts";
import { deploy, type Instance } from "./deployment.ts";
import { emptyHistory } from "./history.ts";
import { report } from "./report.ts";
import { visit } from "./visitors.ts";
import { startWorkload } from "./workload.ts";

/** Compiled code and caches go on filling for a while, so the heap may grow this much after the first fifth. */
const HEAP_SLACK_MB = 5;
const SAMPLES = 10;

const { minutes } = new Command("npm run soak --")
  .option("--minutes <count>", "how long", Number, 10)
  .parse()
  .opts<{ minutes: number }>();

const history = emptyHistory();
const deployment = await deploy({
  onSurprise: (what) => history.surprises.push(what),
  // Garbage would hide a leak, so a signal collects it before each sample.
  nodeOptions: ["--expose-gc", "--import", "data:text/javascript,process.on('SIGUSR2', () => gc())"],
});

async function sample(instance: Instance) {
  instance.signal("SIGUSR2");
  await sleep(50);
  const headers = { authorization: `Bearer ${deployment.adminToken}`, connection: "close" };
  const text = await (await fetch(`http://127.0.0.1:${instance.port}/metrics`, { headers })).text();
  const read = (name: string) => Number(new RegExp(`^${name} (\\S+)`, "m").exec(text)?.[1] ?? Number.NaN);
  return {
    heap: Number((read("nodejs_heap_size_used_bytes") / 1e6).toFixed(1)),
    resident: Math.round(read("process_resident_memory_bytes") / 1e6),
    sockets: read('nodejs_active_resources{type="TCPSocketWrap"}'),
    timers: read('nodejs_active_resources{type="Timeout"}'),
    streams: read("broker_open_streams"),
    topics: read("broker_hint_topics"),
  };
}

/** The least of a few samples, since a chore or a call in flight adds to any one. */
async function settled(instance: Instance) {
  const least = await sample(instance);
  for (let n = 0; n < 4; n++) {
    const next = await sample(instance);
    for (const key of Object.keys(least) as (keyof typeof least)[]) least[key] = Math.min(least[key], next[key]);
  }
  return least;
}

try {
  const sampleAll = () => Promise.all(deployment.instances.map(settled));
  const before = await sampleAll();
  const workload = await startWorkload(deployment, history, { pause: 600 });
  const leaving = new AbortController();
  const visits = deployment.instances.map(({ port }) => visit(port, deployment.adminToken, leaving.signal));
  const loaded = [];
  for (let n = 0; n < SAMPLES; n++) {
    await sleep((minutes * 60_000) / SAMPLES);
    loaded.push(await sampleAll());
    console.log(JSON.stringify(loaded.at(-1)));
  }
  leaving.abort();
  const visited = (await Promise.all(visits)).reduce((sum, count) => sum + count);
  await workload.finish();
  // Long enough for this process's spare connections to close.
  await sleep(6000);
  const after = await sampleAll();

  const leaks: string[] = [];
  for (const [index, end] of after.entries()) {
    const [start, early, late] = [before, loaded[1], loaded.at(-1)].map((samples) => samples?.[index]);
    if (!start || !early || !late) throw new Error("A sample is missing");
    console.table({ "idle, before": start, "loaded, early": early, "loaded, late": late, "idle, after": end });
    // Each connection to Postgres has a socket and up to two timers, and the pools grow to 13. Features that
    // listen for good, as waits for tasks do, begin at their first use.
    const allowed = { streams: 0, topics: start.topics + 2, sockets: 15, timers: start.timers + 26 };
    for (const [name, most] of Object.entries(allowed)) {
      if (!(end[name as keyof typeof allowed] <= most))
        leaks.push(`instance ${index + 1} has more than ${most} ${name}`);
    }
    if (!(late.heap <= early.heap + HEAP_SLACK_MB)) leaks.push(`the heap of instance ${index + 1} grew`);
  }
  console.log(`${visited} visitors came, opened waits and streams, and hung up`);
  report(history, { ...check(history), leaks });
} finally {
  await deployment.close();
}
