import { expect, onTestFinished, test } from "vitest";
import { useBroker } from "../support/harness.ts";

const broker = useBroker({ instances: 2, env: { BROKER_WAKE_LIMIT: "2" } });

async function setUp(window = {}) {
  const workspace = await broker.workspace();
  const alice = await workspace.user("alice");
  const bobUser = (await workspace.user("bob")).on(1);
  const bob = await bobUser.agent("bob-dev");
  const session = "a";
  const open = () =>
    alice.call("open_window", { session, machine: "m", folder: "/shop", pid: 1, name: "dev", ...window });
  await open();
  const hangUp = new AbortController();
  onTestFinished(() => hangUp.abort());

  const send = async (args = {}) => (await bob.call("send_message", { to: "dev", content: "hi", ...args })).message_id;
  const report = (event: string) => alice.call("report_window", { session, event });
  function wait(rung?: object) {
    const waiting = alice.call("wait_for_wake", { session, wakeable: true, rung }, { signal: hangUp.signal });
    waiting.catch(() => {});
    return waiting;
  }
  /** Sends a message, and says whether that costs the agent a turn. */
  async function wakes(args = {}) {
    await send(args);
    return "mail" in (await report("stopping"));
  }
  return { workspace, alice, bob, bobUser, dev: alice.session(session), open, send, report, wait, wakes };
}

test("mail is offered until the doorbell confirms it, and a batch rings once", async () => {
  const { dev, send, wait } = await setUp();
  const first = await send();
  const { mail } = await wait();
  expect(mail).toEqual({ to: "dev", count: 1, from: ["bob-dev"], latest: first });
  expect(await wait()).toEqual({ mail });

  await send();
  const next = wait(mail);
  await broker.untilOpen(1);
  await dev.call("poll_messages");
  const latest = await send();
  expect(await next).toMatchObject({ mail: { count: 1, latest } });
});

test("only direct and role mail, mentions and channels joined with wake cost a turn", async () => {
  const { bob, dev, report, wakes } = await setUp();
  for (const name of ["#quiet", "#loud"]) await bob.call("create_channel", { name });
  await dev.call("join_channel", { channel: "#quiet" });
  await dev.call("join_channel", { channel: "#loud", wake: true });
  for (const to of ["all", "#quiet"]) expect(await wakes({ to }), to).toBe(false);
  for (const args of [{}, { to: "role:peer" }, { to: "#loud" }, { to: "all", content: "@dev look" }]) {
    await report("prompt");
    expect(await wakes(args), JSON.stringify(args)).toBe(true);
  }
});

test("a busy window hears of all mail once, and its doorbell rings only when it is idle again", async () => {
  const { send, report, wait } = await setUp();
  await report("prompt");
  const waiting = wait();
  await broker.untilOpen(1);
  await send({ to: "all" });
  const told = await Promise.all([report("working"), report("working")]);
  expect(told.filter(({ mail }) => mail)).toHaveLength(1);
  await send();
  const latest = await send();
  await report("interrupted");
  expect(await waiting).toMatchObject({ mail: { count: 3, latest } });
});

test("mail that was waiting wakes a new window, but costs a headless run no turn", async () => {
  for (const headless of [false, true]) {
    const { alice, open, send, report } = await setUp({ headless });
    await alice.call("close_window", { session: "a" });
    await send();
    expect(await open()).toMatchObject({ unread: 1 });
    expect("mail" in (await report("stopping"))).toBe(!headless);
  }
});

test("a paused agent keeps its mail and is woken on resume", async () => {
  const { workspace, wait, wakes } = await setUp();
  await workspace.admin.call("pause");
  const waiting = wait();
  expect(await wakes()).toBe(false);
  expect(await wakes()).toBe(false);
  await workspace.admin.on(1).call("resume");
  expect(await waiting).toMatchObject({ mail: { count: 2 } });
});

const resets = {
  "a person's prompt": ({ report }) => report("prompt"),
  "a person's message": ({ bobUser }) => bobUser.as("me").call("send_message", { to: "dev", content: "go on" }),
  resume: ({ alice }) => alice.call("resume", { agent: "dev" }),
  async "completing another's task"({ bob, dev }) {
    const { task } = await bob.call("create_task", { title: "fix" });
    await dev.call("update_task", { task_id: task.id, status: "completed" });
  },
  async "another completing its task"({ bob, dev }) {
    const { task } = await dev.call("create_task", { title: "fix" });
    await bob.call("update_task", { task_id: task.id, status: "completed" });
  },
};

test.each(Object.entries(resets))("waking stops at the limit with one alert, until %s", async (_name, reset) => {
  const scene = await setUp();
  const { alice, wakes } = scene;
  expect([await wakes(), await wakes(), await wakes(), await wakes()]).toEqual([true, true, false, false]);
  expect((await alice.call("list_alerts")).alerts).toMatchObject([{ kind: "wake_limit", agent: "dev" }]);
  await reset(scene);
  expect([await wakes(), await wakes(), await wakes()]).toEqual([true, true, false]);
});

test("an agent cannot reset its own count by completing its own task", async () => {
  const { dev, wakes } = await setUp();
  await wakes();
  await wakes();
  const { task } = await dev.call("create_task", { title: "mine" });
  await dev.call("update_task", { task_id: task.id, status: "completed" });
  expect(await wakes()).toBe(false);
});
