import fc from "fast-check";
import { expect, test } from "vitest";
import * as field from "../../src/core/fields.ts";
import { automaticName } from "../../src/features/windows/naming.ts";
import { HOUR, MINUTE, useBroker } from "../support/harness.ts";
import { peer } from "./desk.ts";

const broker = useBroker();
const place = { machine: "laptop", folder: "/code/shop" };

async function setUp() {
  const workspace = await broker.workspace();
  const alice = await workspace.user("alice");
  const open = async (session: string, pid: number, args = {}, user = alice) =>
    (await user.call("open_window", { ...place, session, pid, ...args })).name;
  return { workspace, alice, open };
}

test("any user and folder give a valid name", () => {
  expect(automaticName("alice", "C:\\code\\Café menu\\")).toBe("alice-Cafe-menu");
  expect(automaticName("alice", "/home/商店")).toBe("alice");
  fc.assert(
    fc.property(fc.stringMatching(/^[\w-]{1,32}$/), fc.string({ unit: "binary" }), (user, folder) => {
      field.name.parse(automaticName(user, folder));
    }),
    { seed: 4 },
  );
});

test("windows that open together in one folder get a name each, and opening again changes nothing", async () => {
  const { open } = await setUp();
  const [first, second, repeated] = await Promise.all([open("a", 1), open("b", 2), open("a", 1)]);
  expect([first, second].sort()).toEqual(["alice-shop", "alice-shop-2"]);
  expect(repeated).toBe(first);
});

test("a name that a live window or another user has is not taken from them", async () => {
  const { workspace, open } = await setUp();
  expect(await open("a", 1, { name: "api" })).toBe("api");
  expect(await open("b", 2, { name: "api", machine: "desktop" })).toBe("api-2");
  expect(await open("a", 1, { name: "api" }, await workspace.user("bob"))).toBe("api-3");
});

test("a new window takes over the agent of one that died in its folder, with its work", async () => {
  const { alice, open } = await setUp();
  await open("a", 1);
  await alice.session("a").call("register", { name: "backend" });
  await alice.session("a").call("reserve_files", { paths: ["src"] });
  expect(await alice.call("list_windows", place)).toEqual({ pids: [1] });
  expect(await open("b", 2, { folder: "/code/blog", dead: [1] })).toBe("alice-blog");
  expect(await alice.call("open_window", { ...place, session: "c", pid: 3, dead: [1] })).toMatchObject({
    name: "backend",
    reservations: ["src"],
  });
  await broker.advance(11 * MINUTE);
  expect(await peer(alice, "backend")).not.toHaveProperty("left");
});

test("a cleared window keeps its agent and its subagents under the new session", async () => {
  const { alice, open } = await setUp();
  await open("a", 1);
  await alice.session("a").call("register", { name: "backend" });
  await alice.session("a", "sub").call("register", { name: "helper" });
  expect(await open("b", 1, { continues: true })).toBe("backend");
  expect(await alice.session("b", "sub").call("register")).toMatchObject({ name: "helper" });
  expect(await alice.call("wait_for_wake", { session: "a" })).toEqual({ unknown: true });
});

test("registering another name moves the window, and only an automatic name leaves", async () => {
  const { alice, open } = await setUp();
  await open("a", 1);
  await alice.session("a").call("register", { name: "backend" });
  await alice.session("a").call("register", { name: "frontend" });
  expect((await alice.call("list_peers")).peers.map(({ name }) => name)).toEqual(["backend", "frontend"]);
});

test("a subagent leaves when it stops, and the rest leave with their window", async () => {
  const { alice, open } = await setUp();
  await open("a", 1);
  for (const sub of ["one", "two"]) await alice.session("a", sub).call("register", { name: sub });
  await alice.call("close_window", { session: "a", sub: "one" });
  expect((await alice.call("list_peers")).peers.map(({ name }) => name)).toEqual(["alice-shop", "two"]);
  await alice.call("close_window", { session: "a" });
  expect((await alice.call("list_peers")).peers).toEqual([]);
});

test("a window that ends with work keeps it for ten minutes, or for good if it is resumed", async () => {
  const { alice, open } = await setUp();
  for (const [pid, name] of ["gone", "back"].entries()) {
    await open(name, pid, { name });
    const { task } = await alice.session(name).call("create_task", { title: name });
    await alice.session(name).call("claim_task", { task_id: task.id });
    await alice.call("close_window", { session: name });
  }
  await broker.advance(9 * MINUTE);
  expect(await peer(alice, "gone")).not.toHaveProperty("left");
  expect(await open("back", 7, { continues: true })).toBe("back");
  await broker.advance(2 * MINUTE);
  expect((await alice.call("list_tasks")).tasks).toMatchObject([{ status: "pending" }, { assignee: "back" }]);
});

test("the name of a window that has just ended with work is free for its user to register", async () => {
  const { alice, open } = await setUp();
  await open("a", 1, { name: "backend" });
  await alice.session("a").call("reserve_files", { paths: ["src"] });
  expect(await alice.session("b").fail("register", { name: "backend" })).toMatchObject({ code: "name_in_use" });
  await alice.call("close_window", { session: "a" });
  expect(await alice.session("b").call("register", { name: "backend" })).toMatchObject({ resumed: true });
});

test("hooks bring back an agent that was swept while its machine slept, but not one that unregistered", async () => {
  const { alice, open } = await setUp();
  await open("a", 1, { name: "slept" });
  await open("b", 2, { name: "quit" });
  await alice.session("b").call("unregister");
  await broker.advance(0);
  await broker.advance(2 * HOUR);
  expect((await alice.call("list_peers")).peers).toEqual([]);
  for (const session of ["a", "b"]) await alice.call("report_window", { session, event: "prompt" });
  expect((await alice.call("list_peers")).peers).toMatchObject([{ name: "slept", status: "busy" }]);
});

test("another user who knows a window's session can neither see nor end it", async () => {
  const { workspace, alice, open } = await setUp();
  await open("a", 1);
  const bob = await workspace.user("bob");
  await bob.call("close_window", { session: "a" });
  expect(await bob.call("get_window", { session: "a" })).toEqual({});
  expect(await bob.call("list_windows", place)).toEqual({ pids: [] });
  expect(await alice.call("get_window", { session: "a" })).toMatchObject({ agent: { name: "alice-shop" } });
});
