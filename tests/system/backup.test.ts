import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { soon } from "../hosting/faulty.ts";
import { agentBroker, call, newUser, serve } from "../process/program.ts";
import { scratchDir } from "../process/scratch.ts";
import { createDatabase } from "../support/database.ts";
import { startBroker } from "../support/harness.ts";

const on = (url, ...args) => agentBroker(args, { ...newUser(), DATABASE_URL: url });
const succeeded = { exitCode: 0, stderr: "" };

test("a backup taken under load restores to a working broker with the same tokens, mail and board", async () => {
  const broker = await startBroker();
  const user = await broker.user("ann");
  const [lead, worker] = [await user.agent("lead"), await user.agent("worker")];
  await lead.call("create_task", { title: "build" });
  await lead.call("create_task", { title: "test", depends_on: [1] });
  await worker.call("claim_task");
  const board = (await lead.call("list_tasks")).tasks;

  let sent = 0;
  let loading = true;
  const send = (agent, n) => agent.call("send_message", { to: "worker", content: `#${n}`, idempotency_key: `${n}` });
  const load = (async () => {
    while (loading) await send(lead, ++sent);
  })();
  await soon(() => sent).toBeGreaterThan(10);
  const file = join(scratchDir(), "a backup.dump");
  const before = sent - 1;
  expect(await on(broker.databaseUrl, "backup", file)).toMatchObject(succeeded);
  loading = false;
  await load;
  expect(statSync(file).mode & 0o777).toBe(0o600);

  const { url } = await createDatabase({ empty: true });
  expect(await on(url, "restore", file)).toMatchObject(succeeded);
  const again = (await startBroker({ databaseUrl: url })).withToken(user.token);
  expect((await again.call("list_tasks")).tasks).toEqual(board);

  const mail = [];
  for (let page = []; ; mail.push(...page)) {
    page = (await again.as("worker").call("poll_messages", { ack: page.map(({ id }) => id), limit: 200 })).messages;
    if (page.length === 0) break;
  }
  expect(mail.length).toBeGreaterThanOrEqual(before);
  expect(mail.map(({ content }) => content)).toEqual(mail.map((_, n) => `#${n + 1}`));
  expect(await send(again.as("lead"), mail.length)).toMatchObject({ duplicate: true });
  expect(await send(again.as("lead"), mail.length + 1)).toMatchObject({ message_id: mail.at(-1).id + 1 });
  const finished = await again.as("worker").call("update_task", { task_id: 1, status: "completed" });
  expect(finished.unblocked).toEqual([2]);
});

test("restore refuses a database with data and a damaged file, and a failed backup keeps the last", async () => {
  const broker = await startBroker();
  const dir = scratchDir();
  const [file, damaged] = [join(dir, "whole"), join(dir, "damaged")];
  await on(broker.databaseUrl, "backup", file);
  const whole = readFileSync(file);
  writeFileSync(damaged, whole.subarray(0, -100));
  const refused = (text) => ({ exitCode: 1, stderr: expect.stringContaining(text) });

  await broker.admin.agent("later");
  expect(await on(broker.databaseUrl, "restore", file)).toMatchObject(refused("already holds data"));
  expect((await broker.admin.call("list_peers")).peers).toHaveLength(1);

  const { url } = await createDatabase({ empty: true });
  expect(await on(url, "restore", damaged)).toMatchObject(refused("pg_restore"));
  expect(await on(url, "restore", join(dir, "missing"))).toMatchObject(refused("There is no file"));
  expect(await on(url, "backup", file)).toMatchObject(refused("No broker has used"));
  expect(await on(broker.databaseUrl, "backup", join(dir, "no/folder"))).toMatchObject(refused("Cannot write"));
  expect([readdirSync(dir), readFileSync(file).equals(whole)]).toEqual([["damaged", "whole"], true]);

  // Tables without rows are no data.
  expect(await on((await createDatabase()).url, "restore", file)).toMatchObject(succeeded);
});

test("a private database moves to a new folder", async () => {
  const [old, fresh] = [newUser(), newUser()];
  const file = join(scratchDir(), "private.dump");
  const first = await serve(old);
  await call(first, "set_state", { as: "me", key: "kept", value: "yes" });
  expect(await agentBroker(["backup", file], old)).toMatchObject(succeeded);
  expect(await agentBroker(["restore", file], fresh)).toMatchObject(succeeded);
  const { url } = await serve(fresh);
  expect(await call({ url, token: first.token }, "get_state")).toMatchObject({ entries: [{ value: "yes" }] });
});
