import type { TomlError } from "smol-toml";
import { jsonc, parseJsonc } from "../../jsonc.ts";
import type { Settings } from "./entries.ts";

// The bin is one file, in which a static import would load for every command.
const smol = await import("smol-toml");

/** A kind of settings file. `set` changes one entry in the text, and leaves comments, order and layout alone. */
export interface Format {
  /** Throws with a line number. A parser's own message would quote the file, and so its secrets. */
  parse(text: string): unknown;
  set(text: string, section: string, name: string, entry: Settings): string;
}

const lineEnd = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n");

export const json: Format = {
  parse: parseJsonc,

  set(text, section, name, entry) {
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length, eol: lineEnd(text) };
    // The library would put a first value before a file's only comment, and on the same line.
    const whole = jsonc.parse(text) === undefined ? `${text}${text.trim() && lineEnd(text)}{}${lineEnd(text)}` : text;
    // At the end, it would come between the last value and a comment on that value's line.
    return jsonc.applyEdits(
      whole,
      jsonc.modify(whole, [section, name], entry, { formattingOptions, getInsertionIndex: () => 0 }),
    );
  },
};

export const toml: Format = {
  parse(text) {
    try {
      return smol.parse(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      throw new Error(`line ${(error as TomlError).line} is not valid TOML`);
    }
  },

  set(text, section, name, entry) {
    const key = (word: string) => `\\s*["']?${word.replace(/\W/g, "\\$&")}["']?\\s*`;
    const ours = new RegExp(`^\\s*\\[${key(section)}\\.${key(name)}[.\\]]`);
    // The entry's tables go, and it is written anew at the end. Comments stay, as they may be about what follows.
    let inside = false;
    const rest = text.split(/(?<=\n)/).filter((line) => {
      if (/^\s*\[/.test(line)) inside = ours.test(line);
      return !inside || /^\s*#/.test(line);
    });
    const eol = lineEnd(text);
    const before = rest.join("");
    const gap = before === "" || before.endsWith(eol + eol) ? "" : before.endsWith(eol) ? eol : eol + eol;
    return before + gap + `${smol.stringify({ [section]: { [name]: entry } }).trim()}\n`.replaceAll("\n", eol);
  },
};
