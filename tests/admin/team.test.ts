import { expect, test } from "vitest";
import { nextNotice, runsOf, sleeper, startRunner, until, team as withRunner } from "../runner/harness.ts";
import { openEvents } from "../support/events.ts";
import { DAY, useBroker } from "../support/harness.ts";

const broker = useBroker({ instances: 2 });
const anyone = (instance = 0) => broker.withToken(undefined, instance);

test("an invite gives one agent token, however many redeem it at once", async () => {
  const { admin, name } = await broker.workspace();
  const { id, code, url, hint } = await admin.call("create_invite", { user: "Ben" });
  expect(url).toBe(`${broker.url}/#invite=${code}`);
  expect(hint).toContain("BROKER_PUBLIC_URL");
  expect((await admin.call("list_invites")).invites).toMatchObject([{ id, user: "Ben", created_by: "admin" }]);
  expect(JSON.stringify(await broker.sql`select * from invites`)).not.toContain(code.slice(4));

  const answers = await Promise.all([0, 1, 0, 1].map((instance) => anyone(instance).raw("redeem_invite", { code })));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 401, 401, 401]);
  const ben = broker.withToken(answers.find(({ status }) => status === 200).body.token);
  expect(await ben.call("whoami")).toMatchObject({ user: "Ben", workspace: name, scope: "agent" });
  expect((await admin.call("list_invites")).invites).toEqual([]);
  const { entries } = await admin.call("list_audit", { limit: 3 });
  expect(entries.map(({ action }) => action)).toEqual(["token.create", "invite.redeem", "invite.create"]);
});

test("an invite ends when it is withdrawn, with the token that made it, and after seven days", async () => {
  const team = await broker.workspace();
  const { id, token } = await team.admin.call("create_token", { user: "ann", scope: "admin" });
  const withdrawn = await team.admin.call("create_invite", { user: "ben" });
  const orphaned = await broker.withToken(token).call("create_invite", { user: "ben" });
  const old = await team.admin.call("create_invite", { user: "ben" });

  await team.admin.call("revoke_invite", { id: withdrawn.id });
  await team.admin.call("revoke_token", { id });
  expect((await team.admin.call("list_invites")).invites).toMatchObject([{ id: old.id }]);
  for (const { code } of [withdrawn, orphaned]) {
    expect((await anyone().fail("redeem_invite", { code })).code).toBe("unauthorized");
  }
  broker.skip(7 * DAY);
  expect((await anyone().fail("redeem_invite", { code: old.code })).code).toBe("unauthorized");
});

test("an invite's token does not outlive the inviter's", async () => {
  const ann = await (await broker.workspace()).user("ann", { scope: "admin", expires_in_days: 1 });
  const { code } = await ann.call("create_invite", { user: "ben" });
  const ben = broker.withToken((await anyone().call("redeem_invite", { code })).token);
  broker.skip(DAY);
  expect((await ben.fail("whoami")).code).toBe("unauthorized");
});

test("removing a user ends their access, frees their work and names, and passes on none of their mail", async () => {
  const team = await broker.workspace();
  const ben = await team.user("ben");
  const builder = await ben.agent("builder");
  await builder.call("reserve_files", { paths: ["src"] });
  await team.admin.as("me").call("send_message", { to: "user:ben", content: "for the first ben" });
  const { code } = await team.admin.call("create_invite", { user: "ben" });
  const stream = await openEvents(broker.servers[1].url, ben.token);
  expect((await team.admin.call("list_users")).users).toMatchObject([
    { name: "admin", admin: true, tokens: 1, agents: 0 },
    { name: "ben", admin: false, tokens: 1, agents: 1 },
  ]);

  expect(await team.admin.call("remove_user", { user: "BEN" })).toMatchObject({ user: "ben", revoked_tokens: [2] });
  await stream.ended;
  expect((await ben.fail("whoami")).code).toBe("unauthorized");
  expect((await anyone().fail("redeem_invite", { code })).code).toBe("unauthorized");
  expect((await team.admin.call("list_users")).users).toMatchObject([{ name: "admin" }]);
  expect((await team.admin.as("me").fail("send_message", { to: "user:ben", content: "hi" })).code).toBe(
    "agent_not_found",
  );

  const namesake = await team.user("ben");
  await (await namesake.agent("builder")).call("reserve_files", { paths: ["src"] });
  expect((await namesake.as("me").call("poll_messages")).messages).toEqual([]);
  expect((await namesake.call("list_messages")).messages).toEqual([]);
});

test("removing a user releases their tasks, ends their runner, and stops what they spawned elsewhere", async () => {
  const { admin, alice, bob, lead, spawn } = await withRunner(broker, { hers: sleeper({ allow: ["bob"] }) });
  const runner = await startRunner(broker.url, bob, { his: sleeper({ allow: ["alice"] }) });
  await spawn("his");
  const builder = await bob.agent("builder");
  await builder.call("spawn_agent", { profile: "hers", task: "go" });
  for (const holder of [builder, bob.as("me")]) {
    await holder.call("claim_task", { task_id: (await lead.call("create_task", { title: "Work" })).task.id });
  }

  expect((await admin.call("remove_user", { user: "bob" })).released_tasks.sort()).toEqual([1, 2]);
  expect((await lead.call("list_tasks")).counts).toMatchObject({ pending: 2, in_progress: 0 });
  expect(await nextNotice(lead)).toContain("user was removed");
  await expect(runner.ended).rejects.toThrow();
  await until(async () => (await runsOf(alice)).map(({ status }) => status).sort()).toEqual(["lost", "stopped"]);
});

test("a workspace keeps an admin", async () => {
  const team = await broker.workspace();
  const ann = await team.user("ann", { scope: "admin" });
  expect((await ann.fail("remove_user", { user: "ann" })).code).toBe("forbidden");
  const both = [ann.on(1).raw("remove_user", { user: "admin" }), team.admin.raw("remove_user", { user: "ann" })];
  expect((await Promise.all(both)).map(({ status }) => status).sort()).toEqual([200, 401]);
});

test("list_messages pages over what the caller may read, also when long messages cut a page short", async () => {
  const team = await broker.workspace();
  const ben = await team.user("ben");
  await team.user("cat");
  const readable = [];
  for (const to of ["user:ben", "user:cat", "user:ben", "user:ben", "user:cat", "user:ben"]) {
    const { message_id } = await team.admin.as("me").call("send_message", { to, content: "x".repeat(15_000) });
    if (to === "user:ben") readable.push(message_id);
  }
  const first = await ben.call("list_messages");
  const second = await ben.call("list_messages", { after: first.messages.at(-1).id });
  expect([first.more, second.more]).toEqual([true, false]);
  expect([...first.messages, ...second.messages].map(({ id }) => id)).toEqual(readable);
});
