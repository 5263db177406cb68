// Writes the declarations of the exported client. In the source, its types are inferred from the operations, which
// would have every user's compiler read the whole server with zod and Drizzle. Here they are spelled out.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";
import { z } from "zod";
import { operations } from "../src/features/index.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const comment = (text?: string) => (text ? `/** ${text.replaceAll("*/", "*\\/")} */\n` : "");

function objectType({ properties, required = [], additionalProperties }: Schema) {
  if (!properties) return `Record<string, ${typeOf(additionalProperties)}>`;
  const members = Object.entries(properties as Record<string, Schema>).map(
    ([name, member]) =>
      `${comment(member.description)}${JSON.stringify(name)}${required.includes(name) ? "" : "?"}: ${typeOf(member)}${required.includes(name) ? "" : " | undefined"};\n`,
  );
  return `{\n${members.join("")}}`;
}

function typeOf(given: unknown): string {
  const schema = (typeof given === "object" ? given : {}) as Schema;
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map(typeOf).join(" | ");
  if (schema.type === "object") return objectType(schema);
  if (schema.type === "array") return `Array<${typeOf(schema.items)}>`;
  return [schema.type ?? "unknown"].flat().join(" | ").replace("integer", "number");
}

const spelled = (schema: z.ZodType, io: "input" | "output") => typeOf(z.toJSONSchema(schema, { io }));

const entries = operations.map(
  ({ name, description, input, output }) =>
    `${comment(description)}${name}: {\ninput: ${spelled(input, "input")};\noutput: ${spelled(output, "output")};\n};\n`,
);

const draft = mkdtempSync(join(tmpdir(), "agent-broker-types-"));
try {
  const emit = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--rootDir", ".", "--outDir", draft];
  execaSync("tsc", [...emit, "--noCheck"], { preferLocal: true, stdio: "inherit" });
  rmSync("dist/types", { recursive: true, force: true });
  for (const path of ["clients/sdk", "core/bus.d.ts", "core/errors.d.ts"]) {
    cpSync(join(draft, "src", path), join("dist/types", path), { recursive: true });
  }
} finally {
  rmSync(draft, { recursive: true });
}
writeFileSync("dist/types/clients/sdk/operations.d.ts", `export interface Operations {\n${entries.join("")}}\n`);
