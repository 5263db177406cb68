import { expect, test } from "vitest";
import { useBroker } from "../support/harness.ts";

const broker = useBroker({ instances: 2 });

async function busyWorkspace() {
  const workspace = await broker.workspace();
  const [alice, bob] = [await workspace.user("alice"), await workspace.user("bob")];
  const [api, web] = [await alice.agent("api"), await bob.agent("web")];
  await workspace.admin.call("create_invite", { user: "cat" });
  await api.call("create_channel", { name: "#plans" });
  await web.call("send_message", { to: "api", content: "one", idempotency_key: "first" });
  await api.call("send_message", { to: "web", content: "two" });
  await web.call("send_message", { to: "later", content: "three", hold: true });
  await api.call("set_state", { key: "phase", value: "build" });
  await api.call("reserve_files", { paths: "src" });
  await web.call("reserve_files", { paths: "web" });
  const { task } = await api.call("create_task", { title: "First" });
  await api.call("create_task", { title: "Second", depends_on: task.id });
  return { ...workspace, alice, bob, api, web };
}

test("nothing is reset until the workspace's name confirms it", async () => {
  const { admin, name, api } = await busyWorkspace();
  const error = await admin.fail("reset", { confirm: "yes" });
  expect(error).toMatchObject({ code: "validation_error", message: expect.stringContaining(name) });
  expect((await api.call("poll_messages")).messages).toHaveLength(1);
});

test("a member resets only their own agents", async () => {
  const { name, alice, api, web } = await busyWorkspace();
  expect(await alice.call("reset", { confirm: name })).toEqual({ reset: "own_agents", agents: 1 });

  expect((await web.call("list_peers")).peers).toMatchObject([{ name: "web", reservations: ["web"] }]);
  expect((await web.call("poll_messages")).messages).toMatchObject([{ content: "two" }]);
  expect(await api.call("register")).toMatchObject({ unread_count: 0, reservations: [] });
  expect((await api.call("get_history", { peer: "web" })).messages).toHaveLength(2);
});

test("an admin's reset leaves no row but those of users, tokens and the audit log, and no other workspace changes", async () => {
  const [{ admin, name }, other] = [await busyWorkspace(), await busyWorkspace()];
  await admin.call("reset", { confirm: name });

  const { sql } = broker;
  const tables = await sql`select table_name from information_schema.columns where column_name = 'workspace_id'`;
  const left = [];
  for (const { table_name: table } of tables) {
    const rows =
      await sql`select * from ${sql(table)} where workspace_id = (select id from workspaces where key = ${name})`;
    // A person's inbox is part of the user, and a deleted key keeps its version.
    if (rows.some((row) => !row.person && !(table === "state" && row.value === null))) left.push(table);
  }
  expect(left.sort()).toEqual(["audit_log", "counters", "tokens", "users"]);
  expect((await admin.call("list_audit")).entries[0]).toMatchObject({ action: "reset" });
  expect((await other.api.call("poll_messages")).messages).toHaveLength(1);
});

test("after a reset, names are free, ids and versions go on, and a pinned token still works", async () => {
  const { admin, name, user, alice, bob, api } = await busyWorkspace();
  const pinned = await user("bob", { agent: "web" });
  await alice.on(1).as("api").call("heartbeat");
  await admin.call("reset", { confirm: name });

  expect((await api.fail("heartbeat")).code).toBe("not_registered");
  await expect.poll(async () => (await alice.on(1).as("api").raw("heartbeat")).body.error?.code).toBe("not_registered");
  const heir = await bob.agent("api");
  expect(await heir.call("send_message", { to: "web", content: "four" })).toMatchObject({ message_id: 4 });
  expect(await heir.call("set_state", { key: "phase", value: "new", if_version: 0 })).toMatchObject({ version: 2 });
  expect((await pinned.call("poll_messages")).messages).toMatchObject([{ content: "four" }]);
  expect((await bob.call("register", { name: "later" })).unread_count).toBe(0);
});

test("a reset ends the wait of an agent that it deletes", async () => {
  const { admin, name, alice } = await busyWorkspace();
  await alice.agent("idle");
  const waiting = alice.on(1).as("idle").fail("poll_messages", { wait: 50 });
  await broker.untilOpen(1, 1);
  await admin.call("reset", { confirm: name });
  expect((await waiting).code).toBe("not_registered");
});
