import { z } from "zod";
import { StartupError } from "./errors.ts";

const whole = (fallback: number, min = 1, max = 2 ** 31 - 1) => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error }).default(fallback);
};
const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http:// or https:// URL" }).optional();
const postgresUrl = z
  .string()
  .regex(/^postgres(ql)?:\/\//, "must be a postgres:// URL")
  .optional();

const settings = z.object({
  PORT: whole(8787, 0, 65535),
  BROKER_HOST: z.string().default("127.0.0.1"),
  BROKER_PUBLIC_URL: httpUrl,
  DATABASE_URL: postgresUrl,
  DATABASE_DIRECT_URL: postgresUrl,
  BROKER_DATA_DIR: z.string().optional(),
  BROKER_ADMIN_TOKEN: z
    .string()
    .regex(/^[!-~]{24,}$/, "must be 24 or more ASCII characters, without spaces")
    .optional(),
  BROKER_HEARTBEAT_TTL: whole(60_000),
  BROKER_STALE_AFTER: whole(3_600_000),
  BROKER_PRUNE_AFTER_DAYS: z.coerce.number({ error: "must be a number of days" }).min(0).max(36_500).default(7),
  BROKER_MAX_MESSAGE_LENGTH: whole(32_000),
  BROKER_MAX_AGENTS: whole(1000),
  BROKER_MAX_CHANNELS: whole(500),
  BROKER_RATE_LIMIT: whole(200, 0),
  BROKER_WAKE_LIMIT: whole(30),
  BROKER_ALERT_WEBHOOK: httpUrl.refine((url) => !/^\w+:\/\/[^/?#]*@/.test(url ?? ""), "must hold no user or password"),
  BROKER_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
});

export type Config = ReturnType<typeof readConfig>;

/** Reads the server's settings. An empty variable counts as unset; a bad one is named, never echoed. */
export function readConfig(env: Record<string, string | undefined>) {
  const given = Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const { data, error } = settings.safeParse(Object.fromEntries(given));
  if (error) {
    const problems = error.issues.map((issue) => `Bad setting ${String(issue.path[0])}: ${issue.message}`);
    throw new StartupError([...new Set(problems)].join("\n"));
  }
  return {
    port: data.PORT,
    host: data.BROKER_HOST,
    publicUrl: data.BROKER_PUBLIC_URL?.replace(/\/+$/, ""),
    databaseUrl: data.DATABASE_URL,
    databaseDirectUrl: data.DATABASE_DIRECT_URL,
    dataDir: data.BROKER_DATA_DIR,
    adminToken: data.BROKER_ADMIN_TOKEN,
    heartbeatTtl: data.BROKER_HEARTBEAT_TTL,
    staleAfter: data.BROKER_STALE_AFTER,
    pruneAfterDays: data.BROKER_PRUNE_AFTER_DAYS,
    maxMessageLength: data.BROKER_MAX_MESSAGE_LENGTH,
    maxAgents: data.BROKER_MAX_AGENTS,
    maxChannels: data.BROKER_MAX_CHANNELS,
    rateLimit: data.BROKER_RATE_LIMIT,
    wakeLimit: data.BROKER_WAKE_LIMIT,
    alertWebhook: data.BROKER_ALERT_WEBHOOK,
    logLevel: data.BROKER_LOG_LEVEL,
  };
}
