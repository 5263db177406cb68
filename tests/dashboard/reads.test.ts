import { expect, test } from "vitest";
import { RECENT } from "../../src/features/dashboard/recent.ts";
import { MINUTE, useBroker } from "../support/harness.ts";

const broker = useBroker();

async function team() {
  const workspace = await broker.workspace();
  const [alice, bob] = [await workspace.user("alice"), await workspace.user("bob")];
  const [ann, amy, ben] = [await alice.agent("Ann"), await alice.agent("amy"), await bob.agent("ben")];
  return { ...workspace, alice, bob, ann, amy, ben };
}

const say = (agent, to, content = "hello") => agent.call("send_message", { to, content });
const pairsOf = ({ conversations }) => conversations.map(({ between }) => between.join("+"));
const contentsOf = ({ messages }) => messages.map(({ content }) => content);
const sum = ({ counts }) => counts.reduce((total, count) => total + count);

test("conversations are the pairs a user may read, latest first and a page at a time", async () => {
  const { admin, bob, ann, amy, ben } = await team();
  await say(ann, "ben");
  await say(ann, "amy");
  await say(ben, "ann");
  await say(amy, "all");
  expect(pairsOf(await bob.call("list_conversations"))).toEqual(["Ann+ben"]);
  const first = await admin.call("list_conversations", { limit: 1 });
  expect(pairsOf(first)).toEqual(["Ann+ben"]);
  expect(pairsOf(await admin.call("list_conversations", { before: first.next }))[0]).toBe("Ann+amy");
  expect(pairsOf(await (await broker.workspace()).admin.call("list_conversations"))).toEqual([]);
});

test("a conversation has both directions and nothing else, for those who may read it", async () => {
  const { alice, bob, ann, amy, ben } = await team();
  await say(ann, "amy", "one");
  await say(ann, "ben", "other");
  await say(amy, "ann", "two");
  const pair = { one: "AMY", other: "ann" };
  expect(contentsOf(await alice.call("get_conversation", pair))).toEqual(["one", "two"]);
  expect(contentsOf(await alice.call("get_conversation", { ...pair, before_seq: 3 }))).toEqual(["one"]);
  expect(contentsOf(await alice.call("get_conversation", { ...pair, search: "TW" }))).toEqual(["two"]);
  expect(contentsOf(await bob.call("get_conversation", pair))).toEqual([]);
  expect(contentsOf(await bob.call("get_conversation", { one: "ben", other: "nobody" }))).toEqual([]);

  await ann.call("create_task", { title: "Review", assignee: "ben" });
  expect((await ben.call("get_conversation", { one: "broker", other: "ben" })).messages).toMatchObject([
    { type: "task" },
  ]);
});

test("activity counts, by the minute, what a user may read", async () => {
  const { alice, bob, ann } = await team();
  await say(ann, "amy");
  broker.skip(10 * MINUTE);
  await say(ann, "all");
  await ann.call("create_task", { title: "Done" });
  await ann.call("create_task", { title: "Open" });
  await ann.call("update_task", { task_id: 1, status: "completed" });

  const { messages, completed_tasks } = await alice.call("get_activity");
  expect([sum(messages), sum(completed_tasks)]).toEqual([2, 1]);
  expect([10, 11]).toContain(messages.counts.lastIndexOf(1) - messages.counts.indexOf(1));
  expect(sum((await bob.call("get_activity")).messages)).toBe(1);
  expect(sum((await alice.call("get_activity", { minutes: 5 })).messages)).toBe(1);
});

test("past the newest messages, activity says how far it counted and conversations where to go on", async () => {
  const { alice, ann } = await team();
  await say(ann, "amy", "the oldest");
  const [{ workspace_id }] = await broker.sql`select workspace_id from messages where content = 'the oldest'`;
  await broker.servers[0].broker.db.patient.sql`
    with counted as (update counters set value = ${RECENT + 1} where workspace_id = ${workspace_id} and name = 'message')
    insert into messages (workspace_id, id, sender, owner, address, direct, content, size, sent_at)
    select ${workspace_id}, n + 1, 'ben', 'bob', 'all', false, '', 0, ${broker.clock.now()} from generate_series(1, ${RECENT}) n`;

  const { messages } = await alice.call("get_activity");
  expect([sum(messages), messages.counted_since]).toEqual([RECENT, expect.any(String)]);
  const newest = await alice.call("list_conversations");
  expect(pairsOf(newest)).toEqual([]);
  expect(await alice.call("list_conversations", { before: newest.next })).toEqual({
    conversations: [{ between: ["Ann", "amy"], last_id: 1 }],
  });
});

test("a column pages back from its newest task, and the graph holds only tasks that are linked", async () => {
  const { alice, ann } = await team();
  for (const depends_on of [[], [], [], [1, 2], [4]]) await ann.call("create_task", { title: "Step", depends_on });
  const column = async (args) => (await alice.call("list_latest_tasks", args)).tasks.map(({ id }) => id);
  expect(await column({ status: "pending", limit: 2 })).toEqual([3, 2]);
  expect(await column({ status: "pending", before: 2 })).toEqual([1]);
  expect(await column({ status: "blocked" })).toEqual([5, 4]);

  const { tasks, more } = await alice.call("get_task_graph");
  expect(Object.fromEntries(tasks.map(({ id, depends_on }) => [id, depends_on]))).toEqual({
    1: [],
    2: [],
    4: [1, 2],
    5: [4],
  });
  expect(more).toBe(false);
});

test("agents are found by any text, those online first and those that left last", async () => {
  const { alice, amy, ben } = await team();
  await amy.call("unregister");
  broker.skip(10 * MINUTE);
  await ben.call("heartbeat", { note: "100% Done" });
  const names = async (args) => (await alice.call("find_agents", args)).peers.map(({ name }) => name);
  expect(await names({})).toEqual(["ben", "Ann"]);
  expect(await names({ include_left: true, offset: 1 })).toEqual(["Ann", "amy"]);
  expect(await names({ search: "% done" })).toEqual(["ben"]);
  expect(await names({ search: "ALICE" })).toEqual(["Ann"]);
});
