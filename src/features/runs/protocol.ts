import { z } from "zod";
import * as field from "../../core/fields.ts";

// What a runner and the server say to each other. The runner imports the types alone.

const line = z.string().max(4096);

/** A runner acts as its user and as no agent, so a token pinned to one cannot be a runner. */
export const runnerAccess = { scope: "agent", agent: "unresolved", pinned: false } as const;

export const runnerIdentity = z.object({
  key: z.uuid().describe("The same after a restart"),
  boot: z.uuid().describe("New with each start"),
});

/** What a runner tells of one profile. Prompts, tools and commands never leave its machine. */
export const offer = z
  .object({
    name: z.string().max(200),
    allow: z.array(line),
    error: line.optional(),
    model: line.optional(),
    description: line.optional(),
    directories: z.array(line).optional(),
    role: field.name,
    auto_register: z.boolean(),
    on_demand: z.boolean(),
    max_instances: z.int().min(1),
    timeout_seconds: z.number().positive().max(604_800),
    /** Today's budget is used up, so mail starts nothing. */
    exhausted: z.boolean().optional(),
  })
  .refine(
    ({ name, error, on_demand }) => (error && !on_demand) || field.name.safeParse(name).success,
    "has a bad name",
  );

export const startOrder = z.object({
  run_id: z.int(),
  /** Names the run in reports. Unlike `run_id`, it cannot mean another run in another database. */
  ticket: z.string(),
  profile: z.string(),
  name: z.string(),
  task: z.string(),
  /** The user on whose behalf it starts, and the agent or person that asked. */
  user: z.string(),
  spawned_by: z.string(),
  cwd: z.string().optional(),
  window_folder: z.string().optional(),
  token: z.string().optional(),
});

export const refusal = z.object({
  code: z.enum([
    "profile_not_found",
    "invalid_profile",
    "invalid_directory",
    "agent_already_running",
    "limit_reached",
    "spawn_failed",
  ]),
  message: line,
});

export const outcome = z.object({
  status: z.enum(["completed", "failed", "stopped", "timed_out", "over_budget"]),
  result: z.string().optional(),
  cost_usd: z.number().min(0).optional(),
  exit_code: z.int().optional(),
  signal: z
    .string()
    .regex(/^SIG\w{1,12}$/)
    .optional(),
  stderr: line.optional(),
  branch: line.optional(),
  commit: line.optional(),
  /** The worktree's folder, when it was kept. */
  worktree: line.optional(),
});

export type Offer = z.infer<typeof offer>;
export type StartOrder = z.infer<typeof startOrder>;
export type Refusal = z.infer<typeof refusal>;
export type Outcome = z.infer<typeof outcome>;
