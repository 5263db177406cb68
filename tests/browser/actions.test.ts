import { expect, test } from "vitest";
import { echo, sleeper, startRunner } from "../runner/harness.ts";
import { startBroker, useBroker } from "../support/harness.ts";
import { follow, press, region, row, sees, seesNo, show, submit, until, useBrowser } from "./page.ts";

const broker = useBroker();
const browser = useBrowser();

async function open(view) {
  const workspace = await broker.workspace();
  const { admin } = workspace;
  const [ann, ben] = [await admin.agent("ann"), await admin.agent("ben", { role: "tester" })];
  const person = `user:${(await admin.call("whoami")).user}`;
  return { ...workspace, ann, ben, person, page: await browser.signIn(admin, view) };
}

async function write(page, text) {
  await page.getByRole("textbox", { name: "Message" }).fill(text);
  await page.keyboard.press("Enter");
}

test("agents: what each does and holds, as it happens; the filter; pause and resume", async () => {
  const { admin, ann, ben, page } = await open("agents");
  await ann.call("create_task", { title: "Fix the login" });
  await ann.call("claim_task");
  await ann.call("reserve_files", { paths: ["src/login.ts"] });
  await ann.call("heartbeat", { status: "busy", note: "Reading the logs" });
  for (const text of ["Fix the login", "src/login.ts", "Reading the logs", "busy"]) await sees(row(page, "ann"), text);

  await press(page, "Pause ann");
  await sees(row(page, "ann"), "paused");
  expect((await admin.call("list_peers")).peers[0].paused).toBe(true);
  await press(page, "Resume ann");
  await seesNo(page, "paused");
  await submit(page, "Pause all");
  await sees(page, "The workspace is paused");
  expect((await ben.fail("claim_task")).code).toBe("paused");
  await press(page, "Resume all");
  await seesNo(page, "The workspace is paused");

  await ben.call("send_message", { to: "ann", content: "hello" });
  await press(page, "1 hour");
  await sees(region(page, "Activity"), "Messages 1");
  await ben.call("unregister");
  await region(page, "1 online").waitFor();
  await page.getByLabel("Include those that left").check();
  await page.getByRole("searchbox").fill("TESTER");
  await seesNo(page, "Fix the login");
  await sees(row(page, "ben"), "left");
});

test("messages: write, follow delivery, reply, read the inbox, page back and search", async () => {
  const { ann, ben, person, page } = await open("agents");
  await follow(page, "ann");
  await write(page, "How is it going?");
  await sees(region(page, "Messages"), "waiting");
  const { messages } = await ann.call("poll_messages");
  expect(messages).toMatchObject([{ from: person, content: "How is it going?" }]);
  const answer = await ann.call("send_message", { reply_to: messages[0].id, content: "Nearly done" });
  await sees(region(page, "Messages"), "acked");
  await until(() => page.title()).toMatch(/^\(1\) Messages/);

  await press(page, `Reply to message ${answer.message_id}`);
  await write(page, "Thanks");
  expect((await ann.call("poll_messages", { wait: 20 })).messages).toMatchObject([{ reply_to: answer.message_id }]);
  await follow(page, "reply to 1");
  await sees(page, "Thread of message");

  for (const content of ["Earlier", "Later"]) await ben.call("send_message", { to: person, content });
  await follow(page, "Your inbox");
  await page.getByRole("heading", { name: "Your inbox" }).waitFor();
  await sees(page, "Later");
  await press(page, "Mark read");
  await seesNo(page, "Later");
  await press(page, "Mark all read");
  await sees(page, "You have read everything");

  await ben.call("create_channel", { name: "jobs" });
  for (let n = 1; n <= 60; n++) await ann.call("send_message", { to: "#jobs", content: `Job ${n}.` });
  await follow(page, "#jobs");
  await sees(page, "Job 60.");
  await seesNo(page, "Job 1.");
  await press(page, "Show older");
  await sees(page, "Job 1.");
  await write(page, "Well done");
  await sees(page, "Sent to ben.");
  await page.getByRole("searchbox").fill("job 7");
  await until(() => page.locator(".message .prose").allInnerTexts()).toEqual(["Job 7."]);

  await page.getByLabel("To", { exact: true }).fill("nobody");
  await write(page, "Kept");
  await sees(page.getByRole("alert"), "nobody");
  await follow(page, "All messages");
  await follow(page, "#jobs");
  await until(() => page.getByRole("textbox", { name: "Message" }).inputValue()).toBe("Kept");
});

test("a message whose answer was lost is not sent twice", async () => {
  const { admin, page } = await open("messages?one=ann&other=ben");
  await page.route("**/send_message", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByLabel("To", { exact: true }).fill("ann");
  await write(page, "Once");
  await sees(page, "No broker answered");
  await press(page, "Send");
  await sees(page, "Sent to ann");
  expect((await admin.call("get_history")).messages).toHaveLength(1);
});

test("text in any script, markup and SQL are shown as written, and found", async () => {
  const { ann, page } = await open("messages");
  const texts = ["สวัสดี 你好 👩‍💻", "</script><img src=x onerror=alert(1)>", "'); drop table messages", "%_\\"];
  for (const content of texts) await ann.call("send_message", { to: "ben", content });
  const shown = () => page.locator(".prose").allTextContents();
  await until(shown).toEqual(texts);
  for (const text of texts) {
    await page.getByRole("searchbox").fill(text);
    await until(shown).toEqual([text]);
  }

  const all = texts.join(" ");
  await ann.call("create_task", { title: all, description: all });
  await ann.call("set_state", { key: all, value: all });
  await ann.call("heartbeat", { note: all });
  for (const view of ["tasks?task=1", "state", "agents"]) {
    await show(page, view);
    await page.getByRole("heading", { level: 1, name: view.split("?")[0], includeHidden: true }).waitFor();
    await sees(page, all);
    expect(await page.locator("main img, main script").count()).toBe(0);
  }
});

test("tasks: create, see it move, the graph, history, reassign, cancel and reopen", async () => {
  const { admin, ann, page } = await open("tasks");
  const taskOf = async (task_id) => (await admin.call("watch_task", { task_id })).task;
  await submit(page, "New task", { Title: "Build it", Description: "All of it", Assignee: "ann", Priority: "high" });
  await sees(region(page, "pending"), "Build it");
  expect(await taskOf(1)).toMatchObject({ description: "All of it", assignee: "ann", priority: "high" });
  await sees(await submit(page, "New task", { Title: "Test it", "Depends on": "#9" }), "#9");
  await page.keyboard.press("Escape");
  await submit(page, "New task", { Title: "Test it", "Depends on": "#1" });
  await sees(region(page, "blocked"), "waits for #1");
  await ann.call("claim_task");
  await sees(region(page, "in progress"), "Build it");

  await follow(page, "Graph");
  await until(() => page.locator(".graph path").count()).toBe(1);
  await follow(page, "Build it");
  const detail = page.getByRole("dialog").first();
  await sees(detail, "claimed by ann");
  await submit(page, "Reassign", { Assignee: "ben" });
  await until(() => taskOf(1)).toMatchObject({ status: "pending", assignee: "ben" });
  await submit(page, "Set priority", { Priority: "low" });
  await until(() => taskOf(1)).toMatchObject({ priority: "low" });
  await submit(page, "Add a note", { Note: "Mind the cache" });
  await sees(detail.getByRole("list"), "Mind the cache");
  await press(page, "Cancel task");
  await until(() => taskOf(1)).toMatchObject({ status: "cancelled" });
  await press(page, "Reopen");
  await until(() => taskOf(1)).toMatchObject({ status: "pending" });
  await page.keyboard.press("Escape");
  await until(() => page.url()).toMatch(/#\/tasks\?graph=1$/);
});

test("runs: spawn, read the result, and stop", async () => {
  const { admin, page } = await open("agents");
  await startRunner(broker.url, admin, { parrot: echo(), sleeper: sleeper() });
  await show(page, "runs");
  await submit(page, "Spawn an agent", { Task: "Say this back" });
  await sees(row(page, "completed").locator(".quoted"), "Say this back");
  await submit(page, "Spawn an agent", { Profile: { index: 1 }, Task: "Wait" });
  await submit(page, "Stop sleeper");
  await sees(row(page, "Wait"), "stopped");
});

test("state: values and reservations, live and by prefix", async () => {
  const { ann, page } = await open("state");
  await ann.call("set_state", { key: "api/spec", value: "first draft" });
  await ann.call("set_state", { key: "build", value: "green" });
  await ann.call("reserve_files", { paths: ["docs"], reason: "Rewriting" });
  await sees(page, "green");
  await sees(region(page, "Reserved files"), "Rewriting");
  for (let n = 10; n < 70; n++) await ann.call("set_state", { key: `step/${n}`, value: "done" });
  await sees(page, "step/57");
  await seesNo(page, "step/69");
  await press(page, "Show more");
  await sees(page, "step/69");
  await page.getByRole("searchbox").fill("api/");
  await seesNo(page, "green");
  await sees(page, "first draft");
});

test("team: invite, withdraw, make and revoke tokens, remove a user; the log has it all", async () => {
  const { admin, page } = await open("team");
  async function secretOf(dialog) {
    const secret = await dialog.locator(".copyable code").innerText();
    await press(dialog, "Close");
    return secret;
  }
  const invite = async (name) =>
    secretOf(await submit(page, "Invite someone", { "Their name": name, "Your admin token": admin.token }));
  await invite("carol");
  await press(page, "Withdraw the invite for carol");
  await sees(page, "No invite is waiting");
  const code = (await invite("bob")).split("#invite=")[1];
  const bob = broker.withToken((await broker.withToken(undefined).call("redeem_invite", { code })).token);
  await submit(page, "Remove bob");
  await until(async () => (await bob.raw("whoami")).status).toBe(401);
  await seesNo(region(page, "Users"), "bob");

  await secretOf(await submit(page, "New token", { Label: "brief" }));
  const fields = { Label: "lasting", Scope: "read", "Your own token": admin.token };
  const lasting = broker.withToken(await secretOf(await submit(page, "New token", fields)));
  expect((await lasting.call("whoami")).scope).toBe("read");
  await sees(row(page, "brief"), "in 12h");
  await sees(row(page, "lasting"), "never");
  await submit(page, `Revoke token ${(await admin.call("list_tokens")).tokens.at(-1).id}`);
  await seesNo(page, "lasting");
  expect((await lasting.raw("whoami")).status).toBe(401);

  await follow(page, "Log");
  for (const action of ["invite.create", "user.remove", "token.revoke"]) await sees(region(page, "Audit log"), action);
});

test("the keyboard reaches views, search and the main action; the theme is remembered", async () => {
  const { page } = await open("agents");
  await page.keyboard.press("3");
  await sees(page, "The board is empty");
  await page.keyboard.press("n");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type("Plan 2 things\n");
  await sees(region(page, "pending"), "Plan 2 things");
  await until(() => page.evaluate(() => document.activeElement.textContent)).toBe("New task");
  await page.keyboard.press("1");
  await sees(page, /^ann$/);
  await page.keyboard.type("/ben");
  await seesNo(page, /^ann$/);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await press(page, "Switch between light and dark");
  await page.reload();
  expect(await background()).not.toBe(light);
});

test("the page catches up after a restart of the server, and stays live, through a reset too", async () => {
  const own = await startBroker({ instances: 2 });
  const [ann] = await Promise.all([own.admin.agent("ann"), own.admin.agent("ben")]);
  const page = await browser.signIn(own.admin, "messages");
  await own.restart(0, {
    async meanwhile() {
      await sees(page, "Connecting");
      await own.admin.on(1).as("ann").call("send_message", { to: "ben", content: "Sent while it was down" });
    },
  });
  await sees(page, "Sent while it was down");
  await ann.call("send_message", { to: "ben", content: "Sent afterwards" });
  await sees(page, "Sent afterwards");
  await own.admin.call("reset", { confirm: "default" });
  await sees(page, "No messages yet");
});
