import type { ErrorCode } from "../../core/errors.ts";

/** A failure that the broker reported, or `unavailable` when it could not be reached. */
export class CallError extends Error {
  readonly code: ErrorCode;
  readonly details: Record<string, unknown>;

  constructor({ code, message, ...details }: { code: ErrorCode; message: string }, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.details = details;
  }
}

export const hasCode = (error: unknown, code: ErrorCode) => error instanceof CallError && error.code === code;

/** Whether the same call may well succeed in a moment. */
export const isPassing = (error: unknown) =>
  error instanceof CallError && ["unavailable", "rate_limited", "internal"].includes(error.code);

export const unreachable = (url: string, cause?: unknown) =>
  new CallError({ code: "unavailable", message: `No broker answered at ${url}.` }, { cause });

/** The result in a response's body. Whatever else answers, such as a proxy's error page, is no broker. */
export function readAnswer(url: string, status: number, body: string): unknown {
  let answer: { error?: { code: ErrorCode; message: string } } | null;
  try {
    answer = JSON.parse(body);
  } catch {
    answer = null;
  }
  if (answer?.error?.code && answer.error.message) throw new CallError(answer.error);
  if (status !== 200 || !answer)
    throw unreachable(url, new Error(`another kind of server answered with HTTP ${status}`));
  return answer;
}
