import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE, useBroker } from "../support/harness.ts";
import { connectMcp, eras } from "../support/mcp-clients.ts";
import { team } from "./team.ts";

const broker = useBroker();
const saying = (...parts) => parts.map((part) => expect.stringContaining(part));
const alertsOf = async (user) => (await user.call("list_alerts")).alerts.map(({ kind }) => kind).reverse();

test("a silent holder loses its task: its late result is a note if another finished, and counts if not", async () => {
  const { lead, ann, bob } = await team(broker);
  const [taken, untouched] = [await lead.create(), await lead.create()];
  for (const id of [taken, untouched]) await ann.claim(id);
  await broker.advance(HOUR + MINUTE);
  expect(await lead.notices()).toEqual(saying("pending again: ann left", "pending again: ann left"));
  await bob.update((await bob.claim()).id, { status: "completed", result: "bob's" });

  expect((await ann.refused(taken, { status: "completed", result: "ann's" })).code).toBe("not_task_holder");
  expect(await lead.task(taken)).toMatchObject({ status: "completed", assignee: "bob", result: "bob's" });
  expect((await lead.events(taken)).at(-1)).toMatchObject({ by: "ann", change: "note", note: "ann's" });
  expect(await ann.update(untouched, { status: "completed" })).toMatchObject({ status: "completed", attempt: 2 });
  expect(await ann.notices()).toEqual(saying("no longer hold", "no longer hold"));
});

test("a task fails on its third loss, whatever its retries, and each loss raises an alert", async () => {
  const { owner, other, lead, ann } = await team(broker);
  const id = await lead.create("secret plan", { retries: 5, assignee: "role:worker" });
  const statuses = [];
  for (let n = 0; n < 3; n++) {
    await ann.claim();
    expect((await ann.call("unregister")).released_tasks).toEqual([id]);
    statuses.push((await lead.task(id)).status);
  }
  expect(statuses).toEqual(["pending", "pending", "failed"]);
  expect(await alertsOf(owner)).toEqual(["task_lost", "task_lost", "task_failed"]);
  expect(JSON.stringify(await owner.call("list_alerts"))).not.toContain("secret");
  expect(await alertsOf(other)).toEqual([]);
  expect(await ann.notices()).toEqual([]);
});

test("a timeout counts from the claim, uses a retry, and then fails the task", async () => {
  const { owner, lead, ann } = await team(broker);
  const id = await lead.create("slow", { timeout_seconds: 60, retries: 1 });
  await broker.advance(2 * MINUTE);
  await ann.claim();
  await broker.advance(MINUTE / 2);
  expect((await lead.task(id)).status).toBe("in_progress");
  await broker.advance(MINUTE);
  expect(await ann.notices()).toEqual(saying("timed out"));
  expect(await ann.claim()).toMatchObject({ id, attempt: 2 });
  await broker.advance(2 * MINUTE);
  expect(await lead.notices()).toEqual(saying("failed: ann ran out of time"));
  expect(await alertsOf(owner)).toEqual(["task_failed"]);
  expect(await lead.update(id, { status: "pending" })).toMatchObject({ retries_left: 1 });
});

test("an unclaimed task keeps an assignee that leaves, and the next owner of that name does not get it", async () => {
  const { owner, join, lead, ann } = await team(broker);
  const person = owner.as("me");
  const id = await lead.create("x", { assignee: "ann" });
  await person.call("create_task", { title: "y", assignee: "ann" });
  await ann.call("unregister");
  expect(await lead.notices()).toEqual(saying("ann has left, and is still assigned your #1."));
  await broker.advance(8 * DAY);
  expect((await person.call("poll_messages")).messages.map(({ content }) => content)).toEqual(
    saying("ann has left", "ann is gone for good"),
  );
  const next = await join("ann", {}, owner);
  expect(await next.claim()).toBeNull();
  expect((await next.fail("claim_task", { task_id: id })).message).toContain("an earlier agent named ann");
  await person.call("update_task", { task_id: id, assignee: "ann" });
  expect((await next.claim()).id).toBe(id);
});

test.each(eras)("over MCP %s, an agent that knows only its name gets its work back", async (era) => {
  const { other, lead } = await team(broker);
  const first = await connectMcp(era, broker.url, other.token);
  await first.register({ name: "dev" });
  await first.call("create_channel", { name: "#plans" });
  await first.call("reserve_files", { paths: ["src/api"] });
  await lead.create("Next", { assignee: "dev" });
  await first.call("claim_task", { task_id: await lead.create("Now") });

  const held = { id: 2, title: "Now", status: "in_progress" };
  const second = await connectMcp(era, broker.url, other.token);
  expect(await second.register({ name: "dev", takeover: true })).toMatchObject({
    channels: ["#plans"],
    unread_count: 1,
    tasks: [held, { id: 1, title: "Next", status: "pending" }],
    reservations: ["src/api"],
  });
  expect((await lead.call("list_peers")).peers.flatMap(({ name, tasks }) => (tasks ? { name, tasks } : []))).toEqual([
    { name: "dev", tasks: [held] },
  ]);
});

test("two windows that take one name never both act on a task", async () => {
  const { other, lead } = await team(broker);
  const [first, second] = await Promise.all([0, 1].map(() => connectMcp("2026-07-28", broker.url, other.token)));
  const moved = { code: "not_registered", message: expect.stringMatching(/another session/) };
  await first.register({ name: "worker" });
  const waiting = first.call("claim_task", { wait: 50 }).catch((error) => error);
  await broker.untilOpen(1);
  await second.register({ name: "worker" });
  const task_id = await lead.create();
  expect(await waiting).toMatchObject(moved);

  expect((await second.call("claim_task")).task.id).toBe(task_id);
  await expect(first.call("claim_task")).rejects.toMatchObject(moved);
  await expect(first.call("update_task", { task_id, status: "completed" })).rejects.toMatchObject(moved);
  expect((await second.call("update_task", { task_id, status: "completed" })).task.attempt).toBe(1);
});
