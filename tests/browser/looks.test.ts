import { join } from "node:path";
import { test } from "vitest";
import { command, startRunner } from "../runner/harness.ts";
import { useBroker } from "../support/harness.ts";
import { expectAccessible, follow, PHONE, press, sees, show, useBrowser } from "./page.ts";

const broker = useBroker();
const browser = useBrowser();

const LONG = `${"unbroken".repeat(24)} and then ${"ordinary words ".repeat(12)}`;

/** Something in every list, and some of it too long. */
async function fill({ admin }) {
  const [ann, ben] = [await admin.agent("ann"), await admin.agent("b".repeat(32), { role: "tester" })];
  const me = admin.as("me");
  await ann.call("create_channel", { name: "jobs" });
  await ben.call("send_message", { to: "#jobs", content: LONG.repeat(3), type: "status" });
  const { message_id } = await me.call("send_message", { to: "ann", content: "How is it going?" });
  await ann.call("send_message", { reply_to: message_id, content: "Nearly done" });
  const titles = ["Design it", "Build it", LONG, "Try it", "Drop it", "Ship it"];
  for (const [index, title] of titles.entries()) {
    const depends_on = { 1: [1], 2: [1], 5: [2, 3] }[index];
    await me.call("create_task", { title, depends_on, description: LONG, priority: index % 2 ? "high" : "urgent" });
  }
  await ann.call("update_task", { task_id: 1, status: "completed", result: "Designed" });
  await ben.call("claim_task", { task_id: 3 });
  await ann.call("claim_task", { task_id: 4 });
  await ann.call("update_task", { task_id: 4, status: "failed" });
  await me.call("update_task", { task_id: 5, status: "cancelled" });
  await ben.call("heartbeat", { status: "busy", note: "Running the suite" });
  await ben.call("reserve_files", {
    paths: [`src/${"deep/".repeat(20)}file.ts`, "a", "b", "c"],
    reason: "Refactoring",
  });
  await ann.call("set_state", { key: "k".repeat(200), value: LONG });
  await admin.call("create_invite", { user: "bob" });

  const runner = await startRunner(broker.url, admin, { broken: command(["false"], { description: "Fails at once" }) });
  await ann.call("spawn_agent", { profile: "broken", task: LONG });
  await ann.call("poll_messages", { type: "run", wait: 20 });
  await runner.stop();
  // Only a model's client reports a cost, and no model runs here.
  await broker.sql`update runs set outcome = (outcome::jsonb || '{"cost_usd": 0.4213}')::json`;
  await admin.call("pause", { agent: "ann" });
}

/** Each view, with what it says when empty and when full. */
const views = {
  agents: ["Connect your first agent", "Running the suite"],
  messages: ["No messages yet", "Nearly done"],
  tasks: ["The board is empty", "Ship it"],
  "tasks?graph=1": ["No recent task depends", "An arrow leads"],
  runs: ["No agent has been spawned", "$0.42 for the runs shown"],
  state: ["Nothing is stored", "Refactoring"],
  team: ["No invite is waiting", "Withdraw"],
  log: ["No alerts", "run failed"],
};

const screens = { light: {}, dark: { colorScheme: "dark" }, phone: PHONE };

test.for(Object.entries(screens))("every view passes axe and fits, empty and full: %s", async ([screen, options]) => {
  const workspace = await broker.workspace();
  const page = await browser.signIn(workspace.admin, "agents", options);
  async function check(what) {
    await expectAccessible(page, what);
    const folder = process.env.TEST_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${screen}-${what.replace(/\W+/g, "-")}.png`) });
  }
  for (const [index, state] of ["empty", "full"].entries()) {
    if (state === "full") await fill(workspace);
    for (const [view, texts] of Object.entries(views)) {
      await show(page, view);
      await sees(page, texts[index]);
      await check(`${state} ${view}`);
    }
  }
  await show(page, "tasks?task=2");
  await sees(page, "History");
  await check("task");
  await show(page, "team");
  await press(page, "New token");
  await check("form");
  await page.keyboard.press("Escape");
  if (screen !== "phone") return;
  await follow(page, "Messages");
  await press(page, "Conversations");
  await check("conversations");
  await follow(page, "#jobs");
  await sees(page, "Show all");
});
