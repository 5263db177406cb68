import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { openEvents } from "../support/events.ts";
import { useBroker } from "../support/harness.ts";
import { expectAccessible, press, region, sees, seesNo, show, until, useBrowser } from "./page.ts";

const broker = useBroker();
const browser = useBrowser();
const stored = (page) => page.evaluate(() => Object.values({ ...localStorage, ...sessionStorage }));

test("a link signs in once, and leaves the address bar", async () => {
  const { url } = await (await (await broker.workspace()).user("alice")).call("create_sign_in_link");
  const page = await browser.visit(url);
  await sees(page, "Connect your first agent");
  expect(page.url()).toBe(`${broker.url}/#/`);
  await sees(await browser.visit(url), "This link has been used or has expired");

  await press(page, "Sign out");
  await sees(page, "Sign in to Agent Broker");
  expect(await stored(page)).toEqual([]);
});

test("a pasted token is swapped for a JWT, and revoking it signs the page out", async () => {
  const { admin } = await broker.workspace();
  const { id, token } = await admin.call("create_token", { user: "alice" });
  const page = await browser.visit(broker.url);
  async function paste(text) {
    await page.getByLabel("Or paste a token").fill(text);
    await page.keyboard.press("Enter");
  }
  await paste("abk_wrong");
  await sees(page, "That token is unknown");
  await expectAccessible(page, "sign-in");
  await paste("“abk_quoted”");
  await sees(page, "That is not a token");
  await paste(` Bearer ${token} `);
  await sees(page, "Live");
  expect(await stored(page)).toEqual([expect.stringMatching(/^ey[\w-]+\.[\w-]+\.[\w-]+$/)]);
  expect(await page.context().cookies()).toEqual([]);

  await admin.call("revoke_token", { id });
  await sees(page, "Your sign-in has ended");
  expect(await stored(page)).toEqual([]);
});

test("an invite's page says how to join, and does not use it up", async () => {
  const { url, code } = await (await broker.workspace()).admin.call("create_invite", { user: "bob" });
  const page = await browser.visit(url);
  await sees(page, `agent-broker join "${url}"`);
  await sees(page, "npm install --global");
  await expectAccessible(page, "invite");
  expect(await broker.withToken(undefined).call("redeem_invite", { code })).toMatchObject({ user: "bob" });

  await page.goto(`${url}"$(date)`);
  await sees(page, "This invite is damaged");
  await seesNo(page, "agent-broker join");
});

test("a member gets no direct message of others: in the page, in an answer or on the stream", async () => {
  const workspace = await broker.workspace();
  const [alice, bob, carol] = await Promise.all(["alice", "bob", "carol"].map((name) => workspace.user(name)));
  const [sender] = await Promise.all([alice.agent("ann"), bob.agent("ben"), carol.agent("cat")]);
  await sender.call("send_message", { to: "ben", content: "private before" });

  const page = await browser.signIn(carol);
  const answers = [];
  page.on("response", (answer) => answer.request().method() === "POST" && answers.push(answer.text().catch(String)));
  const { events } = await openEvents(broker.url, (await stored(page))[0]);
  await show(page, "messages");
  await sender.call("send_message", { to: "ben", content: "private after" });
  const { message_id } = await sender.call("send_message", { to: "cat", content: "for carol's agent" });
  await sees(page, "for carol's agent");
  await sees(page, "ann and cat");
  await until(() => events.filter(({ kind }) => kind === "message")).toEqual([{ kind: "message", id: message_id }]);
  expect(await page.locator("body").innerText()).not.toMatch(/private|ann and ben/);

  await page.getByRole("searchbox").fill("private");
  await sees(page, "No message has that text");
  await show(page, "messages?one=ann&other=ben");
  await sees(page, "No messages yet");
  await show(page, "messages?thread=1");
  await sees(page, "There is no message 1");
  const received = (await Promise.all(answers)).join();
  expect(received).toContain("for carol's agent");
  expect(received).not.toContain("private");

  await sees(await browser.signIn(workspace.admin, "messages?one=ann&other=ben"), "private after");
});

test("a reader is offered nothing that changes anything, and a member nothing of an admin's", async () => {
  const workspace = await broker.workspace();
  const alice = await workspace.user("alice");
  await (await workspace.admin.agent("theirs")).call("send_message", { to: "all", content: "hello all" });
  await alice.agent("mine");
  const reader = await browser.signIn(await workspace.user("alice", { scope: "read" }));
  for (const [view, text] of Object.entries({
    agents: "theirs",
    messages: "hello all",
    tasks: "is empty",
    team: "never",
  })) {
    await show(reader, view);
    await sees(reader, text);
    expect(await reader.getByRole("button", { name: /Pause|Send|Reply|New|Revoke|Invite/ }).count()).toBe(0);
    expect(await reader.getByRole("alert").count()).toBe(0);
  }

  const member = await browser.signIn(alice);
  await sees(member, "theirs");
  expect(await member.getByRole("button", { name: /Pause/ }).evaluateAll((all) => all.map((b) => b.ariaLabel))).toEqual(
    ["Pause mine"],
  );
  await show(member, "team");
  await sees(member, "Your tokens");
  expect(await region(member, "Users").count()).toBe(0);
});

test("the page runs no inline script and turns no text into markup", async () => {
  const page = await browser.blank();
  const policy = (await page.goto(broker.url)).headers()["content-security-policy"];
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toMatch(/unsafe|\*|data:|https?:/);
  await expect(page.addScriptTag({ content: "window.ran = true" })).rejects.toThrow();
  await expect(page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>"))).rejects.toThrow("Trusted");
});

test("another site, in a signed-in browser, changes nothing and cannot frame the page", async () => {
  const { admin } = await broker.workspace();
  const { code } = await admin.call("create_invite", { user: "bob" });
  const site = createServer((_request, response) => response.end("<!doctype html>Another site")).listen(0, "127.0.0.1");
  await once(site, "listening");
  onTestFinished(() => void site.close().closeAllConnections());

  const other = await (await browser.signIn(admin)).context().newPage();
  await other.goto(`http://127.0.0.1:${site.address().port}`);
  const attempts = await other.evaluate(
    async ({ url, token, code }) => {
      const post = (name, init) =>
        fetch(`${url}/api/v1/${name}`, { method: "POST", ...init }).then(
          ({ type }) => type,
          () => "refused",
        );
      const frame = Object.assign(document.createElement("iframe"), { src: url });
      await new Promise((resolve) => document.body.appendChild(frame).addEventListener("load", resolve));
      return [
        await post("pause", { mode: "no-cors", credentials: "include" }),
        await post("pause", { headers: { authorization: `Bearer ${token}` } }),
        await post("redeem_invite", { mode: "no-cors", body: JSON.stringify({ code }) }),
      ];
    },
    { url: broker.url, token: admin.token, code },
  );
  expect(attempts).toEqual(["opaque", "refused", "opaque"]);
  expect(other.frames()[1].url()).not.toContain(broker.url);
  expect((await admin.call("get_summary")).paused).toBe(false);
  expect((await admin.call("list_invites")).invites).toHaveLength(1);
});
