import { distance } from "fastest-levenshtein";

const NAME_LENGTH = 32;
export const namePattern = /^[\w-]{1,32}$/;
export const reservedNames = ["all", "broker", "me", "none"];

/** Names compare without case. */
export const keyOf = (name: string) => name.toLowerCase();

/** The name of a user's own inbox. */
export const personName = (user: string) => `user:${user}`;

/** The first of `base`, `base-2`, `base-3`, ... that is not taken, shortened where it would grow too long. */
export function firstFreeName(base: string, isTaken: (key: string) => boolean): string {
  for (let n = 1; ; n++) {
    const suffix = n === 1 ? "" : `-${n}`;
    const name = base.slice(0, NAME_LENGTH - suffix.length) + suffix;
    if (!isTaken(keyOf(name)) && !reservedNames.includes(keyOf(name))) return name;
  }
}

/** Up to five candidates that `typed` may have meant, nearest first. */
export function nearNames(typed: string, candidates: string[]): string[] {
  const key = keyOf(typed);
  const allowed = Math.max(2, Math.floor(key.length / 3));
  return candidates
    .map((name) => ({ name, edits: distance(key, keyOf(name)) }))
    .filter(({ name, edits }) => edits <= allowed || keyOf(name).includes(key))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, 5)
    .map(({ name }) => name);
}
