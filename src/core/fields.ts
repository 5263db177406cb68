import { z } from "zod";
import { limits } from "./limits.ts";
import { keyOf, namePattern, reservedNames } from "./names.ts";

/** What an argument's schema can tell the step that reads arguments, through zod's `.meta()`. */
export interface ReadingHints {
  /** Bounded by `BROKER_MAX_MESSAGE_LENGTH`. */
  long?: true;
  /** An empty string is a value, and other JSON is taken as its text. */
  anyValue?: true;
  /** Other spellings of an enum's values, in lower case. */
  aliases?: Record<string, string>;
}

/** The name of an agent, user, role, profile or workspace. */
export const name = z
  .string()
  .regex(namePattern, "must be 1 to 32 letters, digits, _ or -")
  .refine((value) => !reservedNames.includes(keyOf(value)), `must not be one of ${reservedNames.join(", ")}`);

/** A channel's name, with its `#` added if it was left out. */
export const channel = z
  .string()
  .regex(/^#?[\w-]{1,31}$/, "must be # and 1 to 31 letters, digits, _ or -")
  .overwrite((value) => (value.startsWith("#") ? value : `#${value}`));

/** One agent or person: `bob`, `@bob` or `user:alice`. */
export const peer = z
  .string()
  .regex(/^@?(user:)?[\w-]{1,32}$/i, "must be an agent's name or user:NAME")
  .overwrite((value) => value.replace(/^@/, ""));

/** A git remote. An HTTPS one may hold a password, which peers must not see. */
export const repo = z
  .string()
  .max(500)
  .overwrite((value) => value.replace(/(?<=^\s*https?:\/\/)[^/]*@/i, ""));

export const id = z.int().min(0);
export const ids = z.array(id).max(limits.list);
export const text = (max: number) => z.string().max(max);
export const longText = z.string().meta({ long: true } satisfies ReadingHints);
export const seconds = z.number().positive().max(limits.ttlSeconds);
export const wait = z.number().min(0).default(0);
export const idempotencyKey = text(200).optional();
export const time = z.iso.datetime();

/** How many items to return. Asking for more than a page gets a page. */
export const count = (fallback: number, min = 1) =>
  z
    .int()
    .min(min)
    .overwrite((value) => Math.min(value, limits.page))
    .default(fallback);

export const metadata = z.record(z.string(), z.unknown()).check((context) => {
  if (JSON.stringify(context.value).length <= limits.metadata) return;
  context.issues.push({ code: "too_big", origin: "string", maximum: limits.metadata, input: context.value });
});
