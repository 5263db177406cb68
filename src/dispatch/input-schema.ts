import { z } from "zod";
import type { ReadingHints } from "../core/fields.ts";
import type { Operation } from "../features/operation.ts";

export interface Property extends ReadingHints {
  type?: string;
  description?: string;
  enum?: string[];
  items?: Property;
  default?: unknown;
}

export interface InputSchema {
  type: "object";
  properties: Record<string, Property>;
  required?: string[];
}

const schemas = new WeakMap<Operation, InputSchema>();

/** An operation's arguments as JSON Schema, with all their bounds and reading hints. `as` is not among them. */
export function inputSchema(operation: Operation): InputSchema {
  const schema = schemas.get(operation) ?? (z.toJSONSchema(operation.input, { io: "input" }) as InputSchema);
  schemas.set(operation, schema);
  return schema;
}
