import { beforeAll, describe, expect, test } from "vitest";
import { operations } from "../src/features/index.ts";
import { examplesOf } from "./support/examples.ts";
import { useBroker } from "./support/harness.ts";

// Every operation is called with arguments made from its schema and aimed at a victim's things. A new operation
// joins these tests by being declared.

const broker = useBroker();

const PRIVATE = "only-for-the-victim";
const TEAM_ONLY = "only-for-the-team";
const UUID = "00000000-0000-4000-8000-000000000000";
const targets = ["victim", "vera", "#plans", "default"];

const each = operations.map((operation) => [operation.name, operation]);
const guarded = each.filter(([, operation]) => operation.access.scope !== "public");

let vera;
let tables;
let workspaceId;
beforeAll(async () => {
  vera = await broker.user("vera", { label: PRIVATE });
  const victim = await vera.agent("victim", { metadata: { note: TEAM_ONLY } });
  const friend = await vera.agent("friend");
  await friend.call("send_message", { to: "victim", content: PRIVATE });
  await victim.call("send_message", { to: "user:vera", content: PRIVATE });
  await victim.call("create_channel", { name: "#plans", purpose: TEAM_ONLY });
  await friend.call("send_message", { to: "#plans", content: TEAM_ONLY });
  await victim.call("set_state", { key: "victim", value: TEAM_ONLY });
  await victim.call("reserve_files", { paths: "held", reason: TEAM_ONLY });
  await victim.call("create_task", { title: TEAM_ONLY, description: TEAM_ONLY });
  await victim.call("claim_task");
  await vera.call("open_window", { session: "victim", machine: PRIVATE, folder: `/${PRIVATE}`, pid: 1, name: "desk" });
  const profile = { name: "victim", description: PRIVATE, allow: [], role: "worker", auto_register: true };
  const profiles = [{ ...profile, on_demand: false, max_instances: 1, timeout_seconds: 60 }];
  await vera.call("connect_runner", { key: UUID, boot: UUID, machine: "laptop", profiles, profiles_path: PRIVATE });
  [{ id: workspaceId }] = await broker.sql`select id from workspaces where key = 'default'`;
});

/** Every row of every table, as a set of texts. Heartbeats, which are written behind calls, are left out. */
async function storedRows(keep = (_row) => true) {
  const { sql } = broker;
  tables ??= await sql`select tablename from pg_tables where schemaname = 'public' order by 1`;
  const selects = tables.map(
    ({ tablename }) => `select '${tablename}' as t, to_jsonb(r) - 'last_seen' as row from ${tablename} r`,
  );
  const rows = await sql.unsafe(selects.join(" union all "), [], { prepare: true });
  return rows
    .map(({ t, row }) => ({ table: t, ...row }))
    .filter(keep)
    .map((row) => JSON.stringify(row))
    .sort();
}

/** Calls an operation with all its examples, under each of the given identities. */
async function attempt(caller, operation, identities = [{}]) {
  const answers = [];
  for (const identity of identities) {
    const calls = examplesOf(operation, targets).map((args) => caller.raw(operation.name, { ...args, ...identity }));
    answers.push(...(await Promise.all(calls)));
  }
  expect(answers.filter((answer) => answer.body.error?.code === "internal")).toEqual([]);
  return { statuses: [...new Set(answers.map((answer) => answer.status))], text: JSON.stringify(answers) };
}

test.each(each)("the examples for %s are valid", (_name, operation) => {
  expect(operation.input.safeParse(examplesOf(operation, targets)[0]).error).toBeUndefined();
});

test("without a token, or with a revoked or made-up one, every operation is 401 and changes nothing", async () => {
  const { id, token } = await vera.call("create_token");
  await vera.call("revoke_token", { id });
  const before = await storedRows((row) => row.table !== "secrets");
  for (const [name, operation] of guarded) {
    for (const bearer of [undefined, token, "made.up.token"]) {
      const { status, headers } = await broker
        .withToken(bearer)
        .raw(name, { ...examplesOf(operation)[0], as: "victim" });
      expect([name, status, headers.get("www-authenticate")]).toEqual([name, 401, expect.stringMatching(/^Bearer/)]);
    }
  }
  expect(await storedRows((row) => row.table !== "secrets")).toEqual(before);
});

test("a public operation gives a stranger nothing", async () => {
  const before = await storedRows((row) => row.table !== "secrets");
  for (const operation of operations.filter(({ access }) => access.scope === "public")) {
    expect((await attempt(broker.withToken(undefined), operation)).statuses).not.toContain(200);
  }
  expect(await storedRows((row) => row.table !== "secrets")).toEqual(before);
});

describe("a read token", () => {
  let reader;
  beforeAll(async () => {
    reader = await broker.user("vera", { scope: "read" });
  });
  // A link to the dashboard is stored, and only ever leads to the same read token.
  const lasting = (row) => !["secrets", "sign_in_links"].includes(row.table);

  test.each(guarded)("changes nothing with %s", async (_name, operation) => {
    const before = await storedRows(lasting);
    const { statuses } = await attempt(reader, operation, [{ as: "victim" }]);
    if (operation.access.scope !== "read") expect(statuses).toEqual([403]);
    expect(await storedRows(lasting)).toEqual(before);
  });
});

/** Rows that are the victim's own: nobody else's calls may change or remove one. */
async function victimsRows() {
  const [{ id }] = await broker.sql`select id from agents where key = 'victim' and workspace_id = ${workspaceId}`;
  const own = (row) =>
    row.table === "agents" ? row.id === id : row.agent_id === id || JSON.stringify(row).includes(PRIVATE);
  return storedRows(own);
}

describe.each([
  ["another user", (name) => broker.user(name)],
  ["the same user's token, pinned to another agent,", (agent) => broker.user("vera", { agent })],
])("%s", (who, newToken) => {
  const pinned = who.includes("pinned");
  // Profiles are the user's and no agent's, so that user's pinned token may list and start them.
  const barred = guarded.filter(([name]) => !(pinned && ["list_profiles", "spawn_agent"].includes(name)));
  test.each(barred)("neither reads nor changes a victim's things with %s", async (_name, operation) => {
    // Each operation gets a new caller, so that none finds what an earlier one revoked, unregistered or opened.
    const ownAgent = `${pinned ? "pinned" : "mallory"}-${operations.indexOf(operation)}`;
    const caller = await newToken(ownAgent);
    await caller.call("register", { name: ownAgent });
    const before = await victimsRows();

    const impersonating = await caller.raw(operation.name, { ...examplesOf(operation, targets)[0], as: "victim" });
    if (operation.access.agent !== "unresolved") expect(impersonating.status).toBe(403);
    const { text, statuses } = await attempt(caller, operation, [{ as: ownAgent }]);
    if (pinned && !operation.access.pinned) expect(statuses).toEqual([403]);

    expect(text + JSON.stringify(impersonating.body)).not.toContain(PRIVATE);
    expect(await victimsRows()).toEqual(expect.arrayContaining(before));
  });
});

describe("the admin of another workspace", () => {
  const ofFirstWorkspace = (row) => (row.table === "workspaces" ? row.id : row.workspace_id) === workspaceId;

  test.each(guarded)("learns and changes nothing with %s", async (_name, operation) => {
    const { admin } = await broker.workspace();
    await admin.agent("outsider");
    const before = await storedRows(ofFirstWorkspace);
    const { text } = await attempt(admin, operation, [{ as: "outsider" }]);
    expect(text).not.toMatch(new RegExp(`${PRIVATE}|${TEAM_ONLY}|friend|mallory`));
    expect(await storedRows(ofFirstWorkspace)).toEqual(before);
  });
});

test("logs hold no token and no message content", () => {
  expect(broker.logs.join("")).not.toMatch(new RegExp(`${PRIVATE}|${TEAM_ONLY}|abk_`));
});
