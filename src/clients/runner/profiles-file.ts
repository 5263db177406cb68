import { readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { isMap, parseDocument } from "yaml";
import { messageOf } from "../message-of.ts";
import { type Entry, readProfile } from "./profile.ts";

const MAX_BYTES = 1_000_000;
const MAX_PROFILES = 100;

/** With an `error`, the file as a whole could not be read and nothing in it may run. */
export type ProfilesFile = { entries: Entry[]; error?: string };

const keysOf = (node: unknown) => (isMap(node) ? node.items.map((pair) => String(pair.key)) : []);
const repeated = (keys: string[]) => keys.filter((key, index) => keys.indexOf(key) !== index);

function parse(bytes: Uint8Array): Entry[] {
  const text = legacyHookDecode(bytes)
    .replace(/\r\n?/g, "\n")
    // Text copied from a web page has no-break spaces where YAML needs plain ones.
    .replace(/^[ \u00a0]*(?:[\w-]+:\u00a0+)?/gm, (start) => start.replaceAll("\u00a0", " "));
  const garbled = text.split("\n").findIndex((line) => /[\uFFFD\0]/.test(line));
  if (garbled >= 0) throw new Error(`line ${garbled + 1} is not UTF-8; save the file as UTF-8`);
  if (text.trimStart().startsWith("```")) throw new Error("it starts with a Markdown fence; remove the ``` lines");

  // Repeated keys are looked for below, so that they spoil one profile and not the file.
  const document = parseDocument(text, { schema: "failsafe", merge: true, uniqueKeys: false, logLevel: "error" });
  const [problem] = document.errors;
  if (problem) throw new Error(problem.message.replace(/:?\n.*/s, ""));
  const root: Record<string, unknown> | null = document.toJS();
  if (!root || root.profiles === "" || root.profiles === null) {
    if (Object.keys(root ?? {}).length > 1) throw new Error("each profile must be indented under profiles:");
    return [];
  }
  const node = document.get("profiles");
  if (!isMap(node)) throw new Error("it must have a line profiles: with each profile's name indented under it");
  if (repeated(keysOf(document.contents)).includes("profiles")) throw new Error("profiles: appears twice");
  if (node.items.length > MAX_PROFILES) throw new Error(`it has more than ${MAX_PROFILES} profiles`);

  const twice = repeated(keysOf(node).map((name) => name.toLowerCase()));
  // Anything else at the top may hold anchors. Without one it is a profile that has lost its indent.
  const strays = keysOf(document.contents).filter((key) => {
    const value = document.get(key);
    return key !== "profiles" && isMap(value) && !value.anchor && !key.startsWith("x-");
  });
  return [
    ...Object.entries(root.profiles as object).map(([name, given]) =>
      readProfile(name, given, [
        ...(twice.includes(name.toLowerCase()) ? ["another profile has this name"] : []),
        ...repeated(keysOf(node.get(name))).map((field) => `${field} is given twice`),
      ]),
    ),
    ...strays.map((name) => readProfile(name, {}, ["it must be indented under profiles:"])),
  ];
}

export function parseProfiles(bytes: Uint8Array): ProfilesFile {
  try {
    return { entries: parse(bytes) };
  } catch (error) {
    return { entries: [], error: messageOf(error).slice(0, 2000) };
  }
}

/** Returns a function that gives the file as it is now: the same object for as long as it has not changed. */
export function profilesReader(path: string): () => ProfilesFile {
  let last: { version: string; file: ProfilesFile } | undefined;
  const remember = (version: string, read: () => ProfilesFile) => {
    if (last?.version !== version) last = { version, file: read() };
    return last.file;
  };
  return () => {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats) return remember("missing", () => ({ entries: [] }));
      if (stats.size > MAX_BYTES) throw new Error("it is larger than 1 MB");
      return remember(`${stats.ino} ${stats.size} ${stats.ctimeMs}`, () => parseProfiles(readFileSync(path)));
    } catch (error) {
      return remember(messageOf(error), () => ({ entries: [], error: messageOf(error) }));
    }
  };
}
