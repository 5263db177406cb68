import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";

/** Lowest first. */
const layers = ["core", "db", "features", "dispatch", "routes"];
const features = [
  ["oversight"],
  ["auth"],
  ["health"],
  ["agents"],
  ["inbox"],
  ["channels"],
  ["messages"],
  ["tasks", "state", "reservations"],
  ["presence"],
  ["windows"],
  ["runs"],
  ["admin"],
  ["dashboard"],
];

const files = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => ({ path: join("src", file), text: readFileSync(join("src", file), "utf8") }));

const imports = files.flatMap(({ path, text }) =>
  [...text.matchAll(/^(?:import|export) (type )?[^;]*?from "(\.[^"]+)"|import\("(\.[^"]+)"\)/gm)].map((match) => {
    const target = join(dirname(path), match[2] ?? match[3]);
    return { from: path.split(sep), to: target.split(sep), typeOnly: !!match[1], shown: `${path} -> ${target}` };
  }),
);

const offenders = (isWrong) => imports.filter(isWrong).map((found) => found.shown);
const featureRank = (parts) => features.findIndex((group) => parts[1] === "features" && group.includes(parts[2]));

test("the scan finds the imports", () => {
  expect(offenders(({ from, to }) => from[1] === "routes" && to[1] === "dispatch")).not.toEqual([]);
});

test("a layer imports only the layers below it", () => {
  const upward = ({ from, to }) => {
    const own = layers.indexOf(from[1]);
    return own >= 0 && to[0] === "src" && !layers.slice(0, own + 1).includes(to[1]);
  };
  expect(offenders(upward)).toEqual([]);
});

test("a feature imports only the features below it", () => {
  const folders = readdirSync("src/features", { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(features.flat()).toEqual(expect.arrayContaining(folders.map((folder) => folder.name)));
  const upward = ({ from, to }) => featureRank(from) >= 0 && from[2] !== to[2] && featureRank(to) >= featureRank(from);
  expect(offenders(upward)).toEqual([]);
});

test("clients take only types from the server", () => {
  const serverCode = ({ from, to, typeOnly }) =>
    from[1] === "clients" &&
    !typeOnly &&
    (to[0] === "drizzle" || (to[0] === "src" && !["clients", "core"].includes(to[1])));
  expect(offenders(serverCode)).toEqual([]);
});

test("routes and the dispatcher hold no SQL", () => {
  const upper = files.filter(({ path }) => ["routes", "dispatch"].includes(path.split(sep)[1]));
  expect(upper.filter(({ text }) => /drizzle|\bsql[`<]|\.orm\b/.test(text)).map(({ path }) => path)).toEqual([]);
});

// `npm install PACKAGE` rewrites this as a list, and an install from a git URL then lacks whatever is added later.
test("package.json bundles every dependency", () => {
  expect(JSON.parse(readFileSync("package.json", "utf8")).bundleDependencies).toBe(true);
});
