import { expect, test } from "vitest";
import { useBroker } from "../support/harness.ts";

const broker = useBroker({ instances: 2, env: { BROKER_MAX_CHANNELS: "2" } });

async function withChannel() {
  const ann = await (await broker.workspace()).user("ann");
  const pipeline = await ann.agent("pipeline");
  await pipeline.call("create_channel", { name: "#Jobs", purpose: "work" });
  const post = (content) => pipeline.call("send_message", { channel: "jobs", content });
  return { ann, pipeline, post, worker: await ann.on(1).agent("worker") };
}

const unread = async (agent) =>
  (await agent.call("poll_messages", { limit: 200 })).messages.map((message) => message.content);

test("a first join gets the latest posts in order, and a second gets nothing", async () => {
  const { post, worker } = await withChannel();
  for (const job of ["1", "2", "3"]) await post(job);
  expect(await worker.call("join_channel", { channel: "JOBS", backlog: 2 })).toMatchObject({
    channel: "#Jobs",
    backlog: 2,
    older: 1,
  });
  expect((await worker.call("join_channel", { channel: "#jobs" })).backlog).toBe(0);
  expect(await unread(worker)).toEqual(["2", "3"]);
});

test("a post that races a join arrives exactly once", async () => {
  const { post, worker } = await withChannel();
  const posts = Array.from({ length: 40 }, (_, n) => `${n}`);
  let joining;
  for (const content of posts) {
    if (content === "10") joining = worker.call("join_channel", { channel: "jobs", backlog: 200 });
    await post(content);
  }
  await joining;
  expect(await unread(worker)).toEqual(posts);
});

test("posts reach members who have left the broker, but not their sender or a former member", async () => {
  const { pipeline, post, worker } = await withChannel();
  expect(await worker.call("create_channel", { name: "jobs" })).toMatchObject({ name: "#Jobs", created: false });
  await worker.call("unregister");
  expect(await post("kept")).toMatchObject({ delivered_to: ["worker"], offline: ["worker"], unread_count: 0 });
  await worker.call("leave_channel", { channel: "jobs" });
  expect((await post("unseen")).recipient_count).toBe(0);

  await worker.call("send_message", { reply_to: 1, content: "answer" });
  expect((await pipeline.call("poll_messages")).messages).toMatchObject([{ to: "#Jobs", content: "answer" }]);
  expect((await worker.call("list_channels")).channels).toEqual([{ name: "#Jobs", purpose: "work", members: 1 }]);
});

test("group mail wakes only a channel's creator, those who asked, and those mentioned", async () => {
  const { ann, worker } = await withChannel();
  await worker.call("join_channel", { channel: "jobs" });
  await (await ann.agent("eager")).call("join_channel", { channel: "jobs", wake: true });
  async function woken(to, content) {
    const { message_id } = await ann.as("me").call("send_message", { to, content });
    const rows = await broker.sql`
      select name from inbox join agents on id = agent_id where wakes and message_id = ${message_id}
        and inbox.workspace_id = (select max(id) from workspaces) order by name`;
    return rows.map((row) => row.name);
  }
  expect(await woken("channel:jobs", "mail me@worker")).toEqual(["eager", "pipeline"]);
  expect(await woken("#jobs", "over to @Worker.")).toEqual(["eager", "pipeline", "worker"]);
  expect(await woken("all", "hello @eager")).toEqual(["eager"]);
});

test("a channel's name without its # is suggested, or taken when `channel` says the same", async () => {
  const { pipeline } = await withChannel();
  expect(await pipeline.fail("send_message", { to: "jobs", content: "x" })).toMatchObject({
    code: "agent_not_found",
    suggestions: ["#Jobs"],
  });
  expect((await pipeline.call("send_message", { to: "jobs", channel: "Jobs", content: "x" })).message_id).toBe(1);
});

test("an agent can join a channel while its session registers a new name", async () => {
  const { ann } = await withChannel();
  const window = ann.session("window");
  await window.call("register", { name: "name-0" });
  for (let n = 0; n < 8; n++) {
    const [, joined] = await Promise.all([
      window.call("register", { name: `name-${n + 1}` }),
      ann.on(1).as(`name-${n}`).call("join_channel", { channel: "jobs" }),
    ]);
    expect(joined.channel).toBe("#Jobs");
  }
});

test("an unknown channel, a disagreeing address and one channel too many are refused", async () => {
  const { pipeline } = await withChannel();
  expect(await pipeline.fail("send_message", { to: "#job", content: "x" })).toMatchObject({
    code: "channel_not_found",
    suggestions: ["#Jobs"],
  });
  expect((await pipeline.fail("send_message", { to: "worker", channel: "jobs", content: "x" })).code).toBe(
    "validation_error",
  );
  await pipeline.call("create_channel", { name: "second" });
  expect((await pipeline.fail("create_channel", { name: "third" })).code).toBe("limit_reached");
});
