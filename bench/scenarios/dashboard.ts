import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { createClient } from "../../src/clients/sdk/index.ts";
import { launchChromium } from "../../tests/browser/chromium.ts";
import { seed, sizes, startRoomyBroker } from "../harness/large.ts";
import { median, timed } from "../harness/measure.ts";
import { printTarget } from "../harness/report.ts";
import type { Stage } from "../harness/stage.ts";

/** Each view, and something that it shows only once it has data. */
const views = {
  agents: "td",
  messages: ".message",
  "messages?channel=%23topic-1": ".message",
  "messages?one=crew-2&other=crew-3": ".message",
  tasks: ".task",
  "tasks?graph=1": ".task",
  "tasks?task=100": ".history",
  runs: ".empty",
  state: "td",
  team: "td",
  log: ".empty",
};

/** The operations that only the page calls. */
const reads = {
  find_agents: {},
  get_activity: { minutes: 1440 },
  get_conversation: { one: "crew-2", other: "crew-3" },
  get_summary: {},
  get_task_graph: {},
  list_conversations: {},
  list_latest_tasks: { status: "in_progress" },
} as const;

async function timeReads(url: string, tokens: Record<string, string>) {
  const table: Record<string, Record<string, number>> = {};
  for (const [who, token] of Object.entries(tokens)) {
    const { call } = createClient({ url, token });
    for (const name of Object.keys(reads) as (keyof typeof reads)[]) {
      const times: number[] = [];
      // Often enough for Postgres to settle on a plan for each prepared statement.
      for (let round = 0; round < 30; round++) times.push(await timed(() => call(name, reads[name])));
      table[name] = { ...table[name], [`${who} ms`]: +median(times).toFixed(1) };
    }
  }
  console.log("\nThe dashboard's own operations, on the large workspace");
  console.table(table);
}

/** Runs in the page: the time from the start of navigation to the frame in which nothing is still loading. */
const whenReady = (selector: string) => `
  window.ready = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(location.hash + " never became ready")), 20000);
    (function look() {
      const failure = document.querySelector("[role=alert]");
      if (failure) reject(new Error(failure.textContent));
      else if (document.querySelector("main ${selector}") && !document.querySelector(".loading"))
        setTimeout(() => resolve(performance.now()));
      else requestAnimationFrame(look);
    })();
  })`;

/** Loads each view in a new tab of Chromium, for an admin and for a member, on a large workspace. */
export default async function dashboard(stage: Stage) {
  const broker = await startRoomyBroker(stage);
  await seed(broker, sizes.large);
  const { url, adminToken } = broker;
  const member = await createClient({ url, token: adminToken }).call("create_token", { user: "person-3" });
  const tokens = { admin: adminToken, member: member.token };
  await timeReads(url, tokens);
  const browser = await launchChromium();
  stage.defer(() => browser.close());

  const table: Record<string, Record<string, number>> = {};
  let slowest = 0;
  for (const [who, token] of Object.entries(tokens)) {
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
    const first = await context.newPage();
    await first.goto((await createClient({ url, token }).call("create_sign_in_link", {})).url);
    await first.locator("td").first().waitFor();
    await first.close();
    for (const [view, selector] of Object.entries(views)) {
      const times: number[] = [];
      const work: number[] = [];
      for (let round = 0; round < (stage.quick ? 2 : 7); round++) {
        const page = await context.newPage();
        const devTools = await context.newCDPSession(page);
        await devTools.send("Performance.enable", { timeDomain: "threadTicks" });
        await page.addInitScript(whenReady(selector));
        await page.goto(`${url}/#/${view}`);
        times.push(await page.evaluate<number>("window.ready"));
        const { metrics } = await devTools.send("Performance.getMetrics");
        work.push(1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN));
        await page.close();
      }
      slowest = Math.max(slowest, median(times));
      const figures = { [`${who} ms`]: Math.round(median(times)), [`${who} page CPU ms`]: Math.round(median(work)) };
      table[view] = { ...table[view], ...figures };
    }
  }
  console.log("\nFrom opening a tab to a view drawn with all its data, on the large workspace");
  console.table(table);
  printTarget("median ms of the slowest view", slowest, { atMost: 500 });
  printTarget("KB of script, gzipped", gzipSync(readFileSync("dist/web/main.js")).length / 1000, { atMost: 100 });
}
