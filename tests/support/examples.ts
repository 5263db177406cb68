import { inputSchema } from "../../src/dispatch/input-schema.ts";

export function candidates(property, words: string[]): unknown[] {
  if (property.enum) return property.enum;
  if (property.type === "array") return [...candidates(property.items ?? {}, words).map((item) => [item]), []];
  if (property.type === "integer" || property.type === "number") return [1, 2, 3];
  if (property.type === "boolean") return [true, false];
  if (property.type === "object") {
    const required = (property.required ?? []).map((name) => [name, candidates(property.properties[name], words)[0]]);
    return [Object.fromEntries(required)];
  }
  return [...words, "2999-01-01T00:00:00Z", "00000000-0000-4000-8000-000000000000"];
}

/**
 * Valid arguments for any operation, made from its schema: first the required ones alone, then with each argument in
 * turn set to each value that fits it. Texts are taken from `words`. No example waits.
 */
export function examplesOf(operation, words = ["example"]): Record<string, unknown>[] {
  const { properties, required = [] } = inputSchema(operation);
  const fitting = (name) =>
    candidates(properties[name], words).filter((value) => operation.input.shape[name].safeParse(value).success);
  const base = Object.fromEntries(required.map((name) => [name, fitting(name)[0]]));
  const varied = Object.keys(properties)
    .filter((name) => name !== "wait")
    .flatMap((name) => fitting(name).map((value) => ({ ...base, [name]: value })));
  return [base, ...varied];
}
