import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConfig } from "../../src/core/config.ts";
import { limits } from "../../src/core/limits.ts";
import { inputSchema } from "../../src/dispatch/input-schema.ts";
import { operations } from "../../src/features/index.ts";

/** Each name in the table's third column, with the number in its second. */
const documented = new Map(
  readFileSync("docs/limits.md", "utf8")
    .split("\n")
    .map((line) => line.split("|"))
    .flatMap(([, , limit, names = ""]) =>
      [...names.matchAll(/`(.+?)`/g)].map(([, name]) => [name, Number(limit.replaceAll(",", ""))]),
    ),
);

const source = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts"))
  .map((file) => readFileSync(join("src", file), "utf8"))
  .join("\n");

const boundsOf = (operation) =>
  Object.entries(inputSchema(operation).properties).flatMap(([name, schema]) => {
    const bound = (schema.items ?? schema).maxLength ?? schema.maximum;
    return bound < Number.MAX_SAFE_INTEGER ? [[name, bound]] : [];
  });

const tools = operations.filter((operation) => operation.tool);

/** Every value that the name has. For an argument, the tools have the say. */
function valuesOf(name) {
  if (name.startsWith("limits.")) return [limits[name.slice(7)]];
  if (name.startsWith("BROKER_")) {
    const key = name
      .slice(7)
      .toLowerCase()
      .replace(/_(.)/g, (_, letter) => letter.toUpperCase());
    return [readConfig({})[key]];
  }
  const constants = [...source.matchAll(new RegExp(`const ${name} = ([\\d_]+);`, "g"))];
  if (/^[A-Z]/.test(name)) return constants.map(([, value]) => Number(value.replaceAll("_", "")));
  const among = (some) => some.flatMap(boundsOf).flatMap(([argument, bound]) => (argument === name ? bound : []));
  return among(tools).length > 0 ? among(tools) : among(operations);
}

test("every number in docs/limits.md is the one in force", () => {
  const actual = [...documented.keys()].map((name) => [name, [...new Set(valuesOf(name))]]);
  expect(actual).toEqual([...documented].map(([name, limit]) => [name, [limit]]));
});

test("docs/limits.md has every fixed limit, every setting that is one, and every bound on a tool's argument", () => {
  const names = [
    ...Object.keys(limits).map((key) => `limits.${key}`),
    ...source.match(/BROKER_(MAX_\w+|\w+_LIMIT)/g),
    ...tools.flatMap(boundsOf).map(([name]) => name),
  ];
  expect(names.filter((name) => !documented.has(name))).toEqual([]);
});
