import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join, sep } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { admit } from "../../src/clients/runner/admission.ts";
import { parseProfiles } from "../../src/clients/runner/profiles-file.ts";
import { openSpending } from "../../src/clients/runner/spending.ts";
import { scratch } from "./scratch.ts";

function machine(fields = (_root) => ({})) {
  const root = scratch();
  for (const folder of ["shop/api", "shop/..data", "shop-private", "home"]) {
    mkdirSync(join(root, folder), { recursive: true });
  }
  symlinkSync(join(root, "shop-private"), join(root, "shop/link"));
  const clock = { now: new Date(2027, 0, 1, 12) };
  const reopen = () => openSpending(join(root, "spending.json"), () => clock.now);
  const file = parseProfiles(Buffer.from(stringify({ profiles: { helper: fields(root) } })));
  const situation = { file, owner: "alice", folder: join(root, "home"), running: [], spending: reopen() };
  const ask = (order = {}) => {
    try {
      return admit({ profile: "helper", name: "helper", ticket: "t", user: "alice", ...order }, situation);
    } catch (error) {
      return { code: error.code };
    }
  };
  return { root, ask, situation, clock, reopen };
}

test("the runner itself refuses a user whom allow does not name", () => {
  const { ask } = machine(() => ({ allow: ["Bob"] }));
  expect(ask({ user: "bob" }).code).toBeUndefined();
  expect(ask({ user: "eve" }).code).toBe("profile_not_found");
  expect(machine(() => ({ allow: "all" })).ask({ user: "eve" }).code).toBeUndefined();
});

test("without directories, the owner may name any folder and others none", () => {
  const { ask, root } = machine(() => ({ allow: "bob" }));
  expect(ask({ cwd: join(root, "shop") }).folder).toBe(join(root, "shop"));
  expect(ask({ cwd: join(root, "missing") }).code).toBe("invalid_directory");
  expect(ask({ cwd: join(root, "shop"), user: "bob" }).code).toBe("invalid_directory");
});

test("no cwd leads outside directories, through dots, a link or a longer name", () => {
  const { ask, root } = machine((root) => ({ directories: [join(root, "shop")] }));
  const shop = join(root, "shop");
  for (const cwd of [`${shop}/..`, `${shop}/link`, `${shop}-private`, "../home"]) {
    expect(ask({ cwd }).code, cwd).toBe("invalid_directory");
  }
  expect(ask({ cwd: "..data" }).folder).toBe(join(shop, "..data"));
  const part = fc.constantFrom("..", ".", "", "api", "link", "shop", "shop-private", "\0");
  fc.assert(
    fc.property(fc.array(part, { maxLength: 5 }), (parts) => {
      const { folder, code } = ask({ cwd: [shop, ...parts].join("/") });
      return folder ? (realpathSync(folder) + sep).startsWith(shop + sep) : code === "invalid_directory";
    }),
    { seed: 5, numRuns: 500 },
  );
});

test("a run starts in working_directory, else the calling window's folder, else the runner's", () => {
  const fixed = machine((root) => ({ working_directory: join(root, "shop") }));
  expect(fixed.ask({ window_folder: fixed.root }).folder).toBe(join(fixed.root, "shop"));

  const { ask, root, situation } = machine(() => ({ allow: "bob" }));
  expect(ask({ window_folder: root }).folder).toBe(root);
  expect(ask({ window_folder: root, user: "bob" }).folder).toBe(join(root, "home"));
  situation.folder = undefined;
  expect(ask().code).toBe("invalid_directory");
});

test("a default folder outside directories gives way to the first of them", () => {
  const { ask, root } = machine((root) => ({ directories: [join(root, "shop")] }));
  expect(ask({ window_folder: root }).folder).toBe(join(root, "shop"));
});

test("runs together are never granted more than is left of the day's budget, across a restart", () => {
  const { ask, situation, clock, reopen } = machine(() => ({
    daily_budget_usd: 5,
    max_budget_usd: 2,
    max_instances: 9,
  }));
  situation.spending.add("Helper", 1.5);
  situation.spending = reopen();
  situation.running.push(ask());
  situation.running.push(ask());
  expect(situation.running.map(({ budget }) => budget)).toEqual([2, 1.5]);
  expect(ask().code).toBe("limit_reached");
  clock.now = new Date(2027, 0, 2, 0, 1);
  expect(ask().budget).toBe(1.5);
});
