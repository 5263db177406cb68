import { BrokerError } from "../core/errors.ts";
import { limits } from "../core/limits.ts";
import type { Property } from "./input-schema.ts";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Postgres stores neither NUL nor half a surrogate pair. */
const storableText = (text: string) => text.toWellFormed().replaceAll("\0", "\uFFFD");

export function storable(value: unknown, depth = 0): unknown {
  if (typeof value === "string") return storableText(value);
  if (typeof value !== "object" || value === null) return value;
  if (depth >= limits.nesting) {
    throw new BrokerError("too_large", `An argument is nested more than ${limits.nesting} levels deep. Flatten it.`);
  }
  if (Array.isArray(value)) return value.map((item) => storable(item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [storableText(key), storable(item, depth + 1)]));
}

function parseJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function asList(value: unknown): unknown[] {
  const parsed = parseJson(value);
  return Array.isArray(parsed) ? parsed : [value];
}

/** Reads a value as models really send it. What it cannot read it leaves alone, for validation to name. */
export function coerce(value: unknown, property: Property): unknown {
  const { type, items = {} } = property;
  if (type === "array") {
    const list = asList(value);
    return list.length > limits.list ? list : list.map((item) => coerce(item, items));
  }
  if (type === "object") return parseJson(value);
  if (typeof value !== "string") return property.anyValue ? JSON.stringify(storable(value)) : value;
  if (type === "string" && !property.enum) return value;

  const word = value.trim().toLowerCase();
  if (property.enum) {
    const meant = property.aliases && Object.hasOwn(property.aliases, word) ? property.aliases[word] : word;
    return property.enum.find((option) => option.toLowerCase() === meant) ?? value;
  }
  if (type === "boolean") return word === "true" ? true : word === "false" ? false : value;
  if (type === "integer" || type === "number")
    return /^(#\d+|-?\d+(\.\d+)?)$/.test(word) ? Number(word.replace("#", "")) : value;
  return value;
}
