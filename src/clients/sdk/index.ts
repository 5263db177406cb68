import type { ErrorCode } from "../../core/errors.ts";
import type { Arguments, OperationName, Result } from "./types.ts";

export type { Arguments, ErrorCode, OperationName, Result };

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

export interface ClientOptions {
  url: string;
  token?: string | undefined;
  /** The agent that calls are made as, unless a call names another. */
  as?: string | undefined;
}

export type Client = ReturnType<typeof createClient>;

export function createClient({ url, token, as }: ClientOptions) {
  const headers = {
    "content-type": "application/json",
    ...(token && { authorization: `Bearer ${token}` }),
    ...(as && { "broker-agent": as }),
  };
  return {
    async call<Name extends OperationName>(name: Name, args: Arguments<Name>, options: { signal?: AbortSignal } = {}) {
      let answer: { error?: { code: ErrorCode; message: string } };
      try {
        const request = { method: "POST", headers, body: JSON.stringify(args), signal: options.signal };
        answer = await (await fetch(`${url}/api/v1/${name}`, request)).json();
      } catch (cause) {
        options.signal?.throwIfAborted();
        throw new CallError({ code: "unavailable", message: `No broker answered at ${url}.` }, { cause });
      }
      if (answer.error) throw new CallError(answer.error);
      return answer as Result<Name>;
    },
  };
}
