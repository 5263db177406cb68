import { expect, test } from "vitest";
import { openEvents } from "../support/events.ts";
import { DAY, startBroker, useBroker } from "../support/harness.ts";

const broker = useBroker({ instances: 2 });

test("a token is prefixed, stored only as a hash, and audited without its secret", async () => {
  const { admin, name } = await broker.workspace();
  const { id, token } = await admin.call("create_token", { user: "Ann", label: "laptop" });
  expect(token).toMatch(/^abk_[0-9a-f]{48}$/);
  const ann = broker.withToken(token);
  expect(await ann.call("whoami")).toEqual({ user: "Ann", workspace: name, scope: "agent", agents: [] });
  expect((await ann.call("list_tokens")).tokens).toMatchObject([{ id, user: "Ann", label: "laptop" }]);
  const { entries } = await admin.call("list_audit", { limit: 2 });
  expect(entries).toMatchObject([{ by: "admin", action: "token.create", details: { id } }, { action: "user.create" }]);
  expect(JSON.stringify([entries, await broker.sql`select * from tokens`])).not.toContain(token.slice(4));
});

test("no token creates one that is stronger or longer-lived", async () => {
  const ann = await (await broker.workspace()).user("ann", { expires_in_days: 2 });
  for (const args of [{ scope: "admin" }, { user: "ben" }, { expires_in_days: 3 }]) {
    expect((await ann.fail("create_token", args)).code).toBe("forbidden");
  }
  const child = broker.withToken((await ann.call("create_token")).token);
  await child.call("whoami");
  await broker.advance(2 * DAY);
  expect((await child.fail("whoami")).code).toBe("unauthorized");
});

test("revoking ends a token's descendants, and their waits and streams on another instance", async () => {
  const team = await broker.workspace();
  const { id, token } = await team.admin.call("create_token", { user: "ann" });
  const child = await broker.withToken(token).call("create_token");
  const grandchild = broker.withToken((await broker.withToken(child.token).call("create_token")).token, 1);
  const waiting = (await grandchild.agent("alice")).fail("poll_messages", { wait: 40 });
  const stream = await openEvents(broker.servers[1].url, child.token);
  await broker.untilOpen(2, 1);

  expect((await team.admin.call("revoke_token", { id })).revoked).toHaveLength(3);
  expect((await waiting).code).toBe("unauthorized");
  await stream.ended;
});

test("revoking an admin's token leaves those it made for others", async () => {
  const team = await broker.workspace();
  const ann = await team.user("ann");
  await team.admin.call("revoke_token", { id: 1 });
  expect((await team.admin.fail("whoami")).code).toBe("unauthorized");
  expect((await ann.call("whoami")).user).toBe("ann");
});

test("only the first workspace's admins create workspaces", async () => {
  const { admin, name } = await broker.workspace();
  expect((await admin.fail("create_workspace", { name: "more" })).code).toBe("forbidden");
  expect((await broker.admin.fail("create_workspace", { name: name.toUpperCase() })).code).toBe("name_taken");
});

test("changing BROKER_ADMIN_TOKEN revokes the old value, and changing it back restores it", async () => {
  const own = await startBroker();
  const next = own.withToken("the-next-admin-token-0123456789");
  await own.restart(0, { settings: { BROKER_ADMIN_TOKEN: next.token } });
  expect((await own.admin.fail("whoami")).code).toBe("unauthorized");
  expect((await next.call("whoami")).scope).toBe("admin");
  await own.restart();
  expect((await own.admin.call("whoami")).user).toBe("admin");
  expect((await next.fail("whoami")).code).toBe("unauthorized");
});
