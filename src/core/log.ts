import { type DestinationStream, type Logger, pino } from "pino";
import type { Config } from "./config.ts";

export type Log = Logger;

/**
 * What may be logged of an error. Drizzle's messages hold a query's parameters and Postgres's may quote a value, so
 * only the kind of error and its place are kept.
 */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { code, routine, constraint_name } = error as Error & Record<string, unknown>;
  const frames = error.stack?.slice(error.stack.indexOf(error.message) + error.message.length);
  return {
    type: error.constructor.name,
    code,
    routine,
    constraint: constraint_name,
    at: frames?.match(/(?<=^ {4}at ).*/gm)?.slice(0, 8),
    cause: error.cause ? describeError(error.cause) : undefined,
  };
}

/** JSON lines on stderr, which leaves stdout to what a person is meant to read. */
export function createLog(level: Config["logLevel"], destination: DestinationStream = process.stderr): Log {
  return pino(
    { level, base: undefined, timestamp: pino.stdTimeFunctions.isoTime, serializers: { err: describeError } },
    destination,
  );
}
