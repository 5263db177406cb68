import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { BrokerError } from "../core/errors.ts";
import type { Operation } from "../features/operation.ts";
import { coerce, isRecord, storable } from "./coerce.ts";
import { type InputSchema, inputSchema } from "./input-schema.ts";

/** `as` and `_caller` say who is calling. Gemini adds `wait_for_previous`. */
const notArguments = new Set(["as", "_caller", "wait_for_previous"]);

const invalid = (message: string) => new BrokerError("validation_error", message);

function unknownArgument(name: string, given: Record<string, unknown>, { properties, required = [] }: InputSchema) {
  const shown = name.slice(0, 64);
  const names = Object.keys(properties);
  const missing = required.filter((key) => given[key] === undefined);
  const start = `Unknown argument ${JSON.stringify(shown)}.`;
  if (missing.length > 0)
    return invalid(`${start} The required "${closest(shown, missing)}" is missing: did you mean that?`);
  if (names.length === 0) return invalid(`${start} This call takes none.`);
  return invalid(`${start} Did you mean "${closest(shown, names)}"?`);
}

function fromIssue(issue: z.core.$ZodIssue, args: Record<string, unknown>): BrokerError {
  const where = JSON.stringify(z.core.toDotPath(issue.path).slice(0, 100));
  if (issue.code === "too_big" && (issue.origin === "string" || issue.origin === "array")) {
    const unit = issue.origin === "string" ? "characters" : "items";
    return new BrokerError("too_large", `${where} is over its limit of ${issue.maximum} ${unit}. Send less.`);
  }
  if (issue.path.length === 0) return invalid(issue.message);
  if (args[String(issue.path[0])] === undefined) return invalid(`The required argument ${where} is missing.`);
  return invalid(`${where}${/^(must|is) /.test(issue.message) ? "" : ":"} ${issue.message}.`);
}

/** A string's `length` counts an emoji twice, so it only rules texts in. */
const longerThan = (text: string, max: number) =>
  text.length > max && (text.length > max * 2 || [...text].length > max);

export function readArguments(operation: Operation, given: unknown, maxTextLength: number): Record<string, unknown> {
  if (!isRecord(given)) throw invalid("The arguments must be one JSON object.");
  const schema = inputSchema(operation);
  const args: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(given)) {
    if (notArguments.has(name)) continue;
    const property = Object.hasOwn(schema.properties, name) ? schema.properties[name] : undefined;
    if (!property) throw unknownArgument(name, given, schema);
    const blank = value === "" && !property.anyValue && !schema.required?.includes(name);
    if (blank || value === null || value === undefined) continue;

    const read = storable(coerce(value, property));
    if (property.long && typeof read === "string" && longerThan(read, maxTextLength)) {
      throw new BrokerError(
        "too_large",
        `"${name}" is over its limit of ${maxTextLength} characters. Split it, or push it to a branch and name that.`,
      );
    }
    args[name] = read;
  }

  const { data, error } = operation.input.safeParse(args);
  if (error?.issues[0]) throw fromIssue(error.issues[0], args);
  return data ?? {};
}
