// Writes docs/reference.md from the operations. With --check, it only fails if the page is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { errorStatus } from "../src/core/errors.ts";
import { inputSchema, type Property } from "../src/dispatch/input-schema.ts";
import { operations } from "../src/features/index.ts";
import type { Operation } from "../src/features/operation.ts";

const PAGE = new URL("../docs/reference.md", import.meta.url);

type Schema = Property & { properties?: Record<string, Schema>; required?: string[]; anyOf?: Schema[]; items?: Schema };

const code = (text: unknown) => `\`${text}\``;

function typeOf(schema: Schema): string {
  if (schema.enum) return schema.enum.map(code).join(", ");
  return schema.items ? `list of ${typeOf(schema.items)}` : (schema.type ?? "any");
}

/** A result's fields on one line, with those of nested objects in braces. */
function fieldsOf({ properties = {}, required = [] }: Schema): string {
  const fields = Object.entries(properties).map(([name, field]) => {
    const inner = field.items ?? field.anyOf?.[0] ?? field;
    const nested = inner.properties ? ` {${fieldsOf(inner)}}` : "";
    return `${code(name + (required.includes(name) ? "" : "?") + (field.items ? "[]" : ""))}${nested}`;
  });
  return fields.join(", ");
}

function argumentsOf(operation: Operation): string {
  const { properties, required = [] } = inputSchema(operation);
  const rows = Object.entries(properties).map(([name, property]) => {
    const fallback = required.includes(name)
      ? "required"
      : property.default === undefined
        ? ""
        : code(JSON.stringify(property.default));
    return `| ${code(name)} | ${typeOf(property)} | ${fallback} | ${property.description?.replaceAll("|", "\\|") ?? ""} |`;
  });
  return rows.length > 0
    ? ["| Argument | Type | Default | |", "| --- | --- | --- | --- |", ...rows].join("\n")
    : "No arguments.";
}

function accessOf({ access }: Operation): string {
  if (access.scope === "public") return "Needs no token.";
  const agent = access.agent === "required" ? " and an agent" : "";
  return `Needs scope ${code(access.scope)}${agent}.${access.pinned ? "" : " Not for pinned or run tokens."}`;
}

function section(operation: Operation): string {
  const result = fieldsOf(z.toJSONSchema(operation.output, { io: "input" }) as Schema) || "an empty object";
  const parts = [`### ${operation.name}`, `${operation.description} ${accessOf(operation)}`, argumentsOf(operation)];
  return [...parts, `Result: ${result}.`].join("\n\n");
}

const group = (title: string, members: Operation[]) => [
  `## ${title}`,
  members.map(({ name }) => `[${name}](#${name})`).join(" · "),
  ...members.map(section),
];

const statuses = [...new Set(Object.values(errorStatus))].sort();
const codesWith = (status: number) =>
  Object.entries(errorStatus).flatMap(([name, own]) => (own === status ? code(name) : []));

const page = `${[
  "# Reference",
  "Generated from the operations by `npm run docs`. [The API](api.md) says how to call them. `?` marks a field that may be absent, and `[]` a list. Every call also takes `as`, and every result of a call made as an agent has `unread_count`.",
  ...group(
    "Tools",
    operations.filter((operation) => operation.tool),
  ),
  ...group(
    "Operations that are not tools",
    operations.filter((operation) => !operation.tool),
  ),
  "## Error codes",
  [
    "| HTTP status | Codes |",
    "| --- | --- |",
    ...statuses.map((status) => `| ${status} | ${codesWith(status).join(", ")} |`),
  ].join("\n"),
].join("\n\n")}\n`;

if (!process.argv.includes("--check")) writeFileSync(PAGE, page);
else if (readFileSync(PAGE, "utf8") !== page) {
  console.error("docs/reference.md is out of date. Run: npm run docs");
  process.exitCode = 1;
}
