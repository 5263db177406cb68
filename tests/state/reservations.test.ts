import fc from "fast-check";
import { expect, test } from "vitest";
import { repoKey, reservedPath } from "../../src/features/reservations/paths.ts";
import { HOUR, useBroker } from "../support/harness.ts";

const broker = useBroker({ instances: 2, env: { BROKER_STALE_AFTER: `${100 * HOUR}` } });

async function pair(first = {}, second = {}) {
  const team = await broker.workspace();
  const ann = await team.user("ann");
  return { ann, a: await ann.agent("a", first), b: await (await team.user("ben")).on(1).agent("b", second) };
}

test("a request that overlaps a held folder is refused whole, naming holder, reason and expiry", async () => {
  const { a, b } = await pair();
  const { expires_at } = await a.call("reserve_files", { paths: ["src/api/"], reason: "new routes" });
  expect(await b.fail("reserve_files", { paths: ["docs/a.md", "./src/api/user.ts"] })).toMatchObject({
    code: "reservation_conflict",
    conflicts: [{ path: "src/api", holder: "a", owner: "ann", reason: "new routes", expires_at }],
  });
  expect((await b.call("register")).reservations).toEqual([]);
  expect((await b.call("list_peers")).peers.map((peer) => peer.reservations)).toEqual([["src/api"], undefined]);
});

test("two paths conflict exactly when one contains the other", async () => {
  const { a, b } = await pair();
  const path = fc.array(fc.constantFrom("a", "a0", "a.b", "%", "é"), { maxLength: 3 });
  const startsWith = (long, short) => short.every((segment, index) => long[index] === segment);
  const property = fc.asyncProperty(path, path, async (held, asked) => {
    await a.call("reserve_files", { paths: `./${held.join("/")}` });
    const { status } = await b.raw("reserve_files", { paths: `./${asked.join("\\")}` });
    await Promise.all([a.call("release_files"), b.call("release_files")]);
    expect(status).toBe(startsWith(held, asked) || startsWith(asked, held) ? 409 : 200);
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
});

test("of overlapping requests at once on two instances, one is granted", async () => {
  const { a, b } = await pair();
  const answers = await Promise.all([
    a.raw("reserve_files", { paths: "src" }),
    b.raw("reserve_files", { paths: "src/x" }),
  ]);
  expect(answers.map((answer) => answer.status).sort()).toEqual([200, 409]);
});

test("repos are told apart however they are spelled, and no repo means all", async () => {
  const { ann, a, b } = await pair(
    { repo: "git@example.com:Team/app.git" },
    { repo: "https://ben:pw@example.com/team/app" },
  );
  await a.call("reserve_files", { paths: "x" });
  expect((await b.fail("reserve_files", { paths: "x" })).code).toBe("reservation_conflict");
  await b.call("reserve_files", { paths: "x", repo: "https://example.com/team/other" });
  expect((await (await ann.agent("c")).fail("reserve_files", { paths: "x" })).conflicts).toHaveLength(2);
  expect(JSON.stringify(await a.call("list_peers"))).not.toContain("pw@");
});

test("a reservation is renewed, expires, and goes when its holder leaves", async () => {
  const { a, b } = await pair();
  await a.call("reserve_files", { paths: ["x", "y"], reason: "why" });
  await broker.advance(3 * HOUR);
  await a.call("reserve_files", { paths: "x" });
  await broker.advance(2 * HOUR);
  expect((await b.call("list_reservations")).reservations).toMatchObject([{ path: "x", reason: "why" }]);
  expect((await a.call("list_reservations", { except: "agent" })).reservations).toEqual([]);
  await a.call("unregister");
  expect((await b.call("reserve_files", { paths: "." })).reserved).toEqual(["."]);
});

test("releasing a folder releases what is inside it, and nobody else's", async () => {
  const { a, b } = await pair();
  await a.call("reserve_files", { paths: ["src/a.ts", "src/b/*.ts", "src2"] });
  await b.call("reserve_files", { paths: "src/c.ts" });
  expect((await a.call("release_files", { paths: "src/" })).released).toEqual(["src/a.ts", "src/b"]);
  expect((await b.call("release_files")).released).toEqual(["src/c.ts"]);
});

test.each([
  ["src/**/*.ts", "src"],
  ["*.md", "."],
  ["src/{a,b}.ts", "src"],
  ["src/v[12].ts", "src"],
  ["app/[id]/page.tsx", "app/[id]/page.tsx"],
  [" .\\src//api/../db/ ", "src/db"],
])("%j reserves %j", (typed, path) => expect(reservedPath(typed)).toBe(path));

test.each(["/etc/hosts", "C:\\code\\a.ts", "../a", "a/../../b", "~/a", " "])("%j is refused", (typed) => {
  expect(() => reservedPath(typed)).toThrow("not inside the repository");
});

test.each([
  "git@example.com:team/app.git",
  "ssh://git@example.com:2222/team/app.git",
  "https://example.com/Team/App/",
  "example.com/team/app",
])("%j is one repo", (remote) => expect(repoKey(remote)).toBe("example.com/team/app"));

test("a path of more than 64 levels is refused", () => {
  expect(reservedPath("a/".repeat(64))).toHaveLength(127);
  expect(() => reservedPath("a/".repeat(65))).toThrow("more than 64 levels");
});
