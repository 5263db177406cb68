import { expect, test } from "vitest";
import { HOUR, MINUTE, useBroker } from "../support/harness.ts";

const broker = useBroker();
const redeem = (url) => broker.withToken(undefined).raw("redeem_sign_in_link", { code: url.split("#sign-in=")[1] });

test("a link signs in one of those who race for it, as its maker, and is stored hashed", async () => {
  const alice = await (await broker.workspace()).user("alice", { scope: "read" });
  const { url } = await alice.call("create_sign_in_link");
  expect(JSON.stringify(await broker.sql`select * from sign_in_links`)).not.toContain(url.split("=")[1]);

  const answers = await Promise.all([redeem(url), redeem(url), redeem(url)]);
  expect(answers.map((answer) => answer.status).sort()).toEqual([200, 401, 401]);
  const { token } = answers.find((answer) => answer.status === 200).body;
  expect(await broker.withToken(token).call("whoami")).toMatchObject({ user: "alice", scope: "read" });
});

test("a link lasts five minutes", async () => {
  const { url } = await broker.admin.call("create_sign_in_link");
  broker.skip(5 * MINUTE);
  expect((await redeem(url)).body.error.message).toContain("agent-broker open");
});

test("sign-ins and links die with their token", async () => {
  const { admin } = await broker.workspace();
  const { id, token } = await admin.call("create_token");
  const page = broker.withToken((await broker.withToken(token).call("sign_in")).token);
  const { url } = await page.call("create_sign_in_link");
  await admin.call("revoke_token", { id });
  expect((await page.fail("whoami")).code).toBe("unauthorized");
  expect((await redeem(url)).status).toBe(401);
});

test("nothing made from a sign-in outlives its 12 hours", async () => {
  const page = broker.withToken((await (await broker.workspace()).admin.call("sign_in")).token);
  broker.skip(11 * HOUR);
  expect((await page.fail("create_token", { expires_in_days: 1 })).code).toBe("forbidden");
  expect((await page.fail("create_invite", { user: "bob" })).code).toBe("forbidden");
  const made = [
    page,
    await page.call("sign_in"),
    await page.call("create_token", { user: "bob" }),
    (await redeem((await page.call("create_sign_in_link")).url)).body,
  ];
  const statuses = () =>
    Promise.all(made.map(async ({ token }) => (await broker.withToken(token).raw("whoami")).status));
  expect(await statuses()).toEqual([200, 200, 200, 200]);
  broker.skip(HOUR);
  expect(await statuses()).toEqual([401, 401, 401, 401]);
});

test("a sign-in creates no workspace, whose token would outlive it", async () => {
  const page = broker.withToken((await broker.admin.call("sign_in")).token);
  expect((await page.fail("create_workspace", { name: "other" })).code).toBe("forbidden");
});

test("a token pinned to an agent cannot sign in", async () => {
  const pinned = await (await broker.workspace()).user("alice", { agent: "bot" });
  expect((await pinned.fail("sign_in")).code).toBe("forbidden");
  expect((await pinned.fail("create_sign_in_link")).code).toBe("forbidden");
});
