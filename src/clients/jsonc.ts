import type { ParseError } from "jsonc-parser";

// The bin is one file, in which a static import would load for every command.
export const jsonc = await import("jsonc-parser");

/** A client's settings, which may hold comments. Throws with a line number: a quote from the file could show a secret. */
export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value = jsonc.parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new Error(`line ${text.slice(0, errors[0].offset).split("\n").length} is not valid JSON`);
  return value ?? {};
}
