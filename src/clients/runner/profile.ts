import { isAbsolute } from "node:path";
import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { keyOf, namePattern, reservedNames } from "../../core/names.ts";
import { expandHome } from "../../core/paths.ts";
import { adapters } from "./adapters/index.ts";

// The file is read with every scalar as text, so `model: 4.10` stays as typed and each field reads its own kind.

const NAME_RULE = "must be 1 to 32 letters, digits, _ or -";
const name = z.string(NAME_RULE).regex(namePattern, NAME_RULE);
const ownName = name.refine((text) => !reservedNames.includes(keyOf(text)), "is a reserved word");
const text = z.string("must be text; put it in quotes if it holds a colon or starts with a bracket");
const line = text.trim().max(1000, "must be at most 1,000 characters");
const word = line.regex(/^(?!-)[!-~]+$/, "must be one word in plain ASCII, without curly quotes");
const flag = z.stringbool({ error: "must be true or false" });

function amount(pattern: RegExp, what: string, max: number) {
  const error = `must be ${what}, above 0 and at most ${max}`;
  const value = (given: string) => Number(given.replace("$", ""));
  return z.string(error).trim().regex(pattern, error).transform(value).pipe(z.number().gt(0, error).max(max, error));
}
// `1.000` is a thousand in much of the world, so three decimals are refused, unless they follow a lone zero.
const dollars = amount(/^\$?(?![1-9]\d*\.\d{3}$)\d*\.?\d+$/, "dollars written like 5 or 2.50", 100_000);
const whole = (max: number) => amount(/^\d+(\.0)?$/, "a whole number in plain digits", max);

/** A list, or its items on one line. A separator inside parentheses belongs to its item: `Bash(git log *)`. */
function list<Item extends z.ZodType>(item: Item, items: RegExp) {
  const split = (given: unknown) => (typeof given === "string" ? (given.match(items) ?? []) : [given]);
  return z.preprocess((given) => [given].flat().flatMap(split), z.array(item));
}
const WORDS = /(?:\([^)]*\)|[^\s,;])+/g;
const tool = line.regex(/^\w[\w*.-]*(\(.*\))?$/s, "must name a tool, such as Read or Bash(npm test *)");
const folder = line.transform(expandHome).refine(isAbsolute, "must be a full path, or start with ~/");
const allow = list(
  z.preprocess((given) => String(given).replace(/^user:/i, ""), name),
  WORDS,
);
const COMMAND_RULE = "must be a list of arguments, such as [node, agent.js]; no shell reads it";

const fields = z.strictObject(
  {
    description: line.optional(),
    client: line
      .toLowerCase()
      .pipe(z.enum(["claude", "codex", "gemini", "command"], "must be claude, codex, gemini or command"))
      .default("claude"),
    command: z.array(text, COMMAND_RULE).min(1, COMMAND_RULE).optional(),
    model: word.optional(),
    system_prompt: text.optional(),
    additional_instructions: text.optional(),
    allowed_tools: list(tool, WORDS).optional(),
    permission_mode: word.optional(),
    max_budget_usd: dollars.optional(),
    daily_budget_usd: dollars.optional(),
    role: ownName.default("worker"),
    auto_register: flag.default(true),
    working_directory: folder.optional(),
    directories: z
      .preprocess((given) => (typeof given === "string" ? given.split(/,\s+/) : given), z.array(folder))
      .optional(),
    max_instances: whole(1000).default(1),
    timeout_seconds: whole(604_800).default(3600),
    allow: allow.default([]),
    worktree: flag.default(false),
    on_demand: flag.default(false),
  },
  "must be a set of fields, one to a line and indented under the profile's name",
);

export type Profile = z.infer<typeof fields>;

/** One entry of the file. With an `error`, `profile` holds only the defaults and who may see that error. */
export type Entry = { name: string; profile: Profile; error?: string };

/** Fields that only some clients can honour. */
const clientFields = [
  "command",
  "model",
  "system_prompt",
  "additional_instructions",
  "allowed_tools",
  "permission_mode",
  "max_budget_usd",
  "daily_budget_usd",
] as const;
export type ClientField = (typeof clientFields)[number];

function conflicts(profile: Profile): string[] {
  const { client, permission_mode: mode } = profile;
  const { enforces, permissionModes } = adapters[client];
  const problems = clientFields
    .filter((field) => profile[field] !== undefined && !enforces.includes(field))
    .map((field) => `${field} cannot be enforced by client ${client}; remove it`);
  if (client === "command" && !profile.command) problems.push("client command needs a command");
  if (mode && permissionModes && !permissionModes.includes(mode)) {
    problems.push(`permission_mode must be one of ${permissionModes.join(", ")} for client ${client}`);
  }
  if (profile.on_demand && !profile.auto_register) problems.push("on_demand needs auto_register");
  if (profile.on_demand && enforces.includes("daily_budget_usd") && !profile.daily_budget_usd) {
    problems.push("on_demand needs daily_budget_usd");
  }
  return problems;
}

function explain(issue: z.core.$ZodIssue): string[] {
  if (issue.code !== "unrecognized_keys") return [`${String(issue.path[0] ?? "the profile")} ${issue.message}`];
  const known = Object.keys(fields.shape);
  return issue.keys.map((key) => `unknown field ${key} (the nearest is ${closest(key.toLowerCase(), known)})`);
}

/** YAML's ways to leave a value out. As a working directory, a lone `~` can only mean the home folder. */
const isBlank = (field: string, value: unknown) =>
  value === null || (typeof value === "string" && /^(null|~|)$/i.test(value) && field + value !== "working_directory~");

/** Checks one profile. `problems` are those that only the file's reader can see, such as a repeated key. */
export function readProfile(profileName: string, given: unknown, problems: string[] = []): Entry {
  const isMap = typeof given === "object" && given !== null && !Array.isArray(given);
  const filled = Object.fromEntries(Object.entries(isMap ? given : {}).filter(([key, value]) => !isBlank(key, value)));
  const { data, error } = fields.safeParse(isMap ? filled : given);
  const all = [
    ...problems,
    ...(ownName.safeParse(profileName).error?.issues.map((issue) => `the name ${issue.message}`) ?? []),
    ...(data ? conflicts(data) : error.issues.flatMap(explain)),
  ];
  if (data && all.length === 0) return { name: profileName, profile: data };
  return {
    name: profileName.slice(0, 200),
    profile: { ...fields.parse({}), allow: (filled.allow && allow.safeParse(filled.allow).data) || [] },
    error: [...new Set(all)].join("; ").slice(0, 2000),
  };
}
