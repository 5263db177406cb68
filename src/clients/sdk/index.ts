import type { ErrorCode } from "../../core/errors.ts";
import { CallError, readAnswer, unreachable } from "./call-error.ts";
import { type BrokerEvent, type EventOptions, followEvents } from "./events.ts";
import type { Arguments, OperationName, Result } from "./types.ts";

export type { Arguments, BrokerEvent, ErrorCode, EventOptions, OperationName, Result };
export { CallError };

/** The part of `fetch` that a call needs. */
export type Post = (
  url: string,
  request: { method: "POST"; headers: Record<string, string>; body: string; signal?: AbortSignal | undefined },
) => Promise<{ status: number; text(): Promise<string> }>;

export interface ClientOptions {
  /** The broker's address, without `/mcp`. */
  url: string;
  token?: string | undefined;
  /** The agent that calls are made as, unless a call names another. */
  as?: string | undefined;
  /** Makes calls in place of `fetch`. */
  post?: Post | undefined;
}

export interface Client {
  /** Gives the operation's result, or throws a `CallError`. */
  call<Name extends OperationName>(
    name: Name,
    args: Arguments<Name>,
    options?: { signal?: AbortSignal | undefined },
  ): Promise<Result<Name>>;
  /** Hints about what changed, without end: it reconnects by itself. */
  events(options?: EventOptions): AsyncGenerator<BrokerEvent, void>;
}

export function createClient({ url: given, token, as, post }: ClientOptions): Client {
  const url = given.replace(/\/+$/, "");
  const caller = { ...(token && { authorization: `Bearer ${token}` }), ...(as && { "broker-agent": as }) };
  const headers = { ...caller, "content-type": "application/json" };
  return {
    async call<Name extends OperationName>(name: Name, args: Arguments<Name>, options: { signal?: AbortSignal } = {}) {
      const request = { method: "POST", headers, body: JSON.stringify(args), signal: options.signal } as const;
      let answer: [status: number, body: string];
      try {
        const response = await (post ?? fetch)(`${url}/api/v1/${name}`, request);
        answer = [response.status, await response.text()];
      } catch (cause) {
        options.signal?.throwIfAborted();
        throw unreachable(url, cause);
      }
      return readAnswer(url, ...answer) as Result<Name>;
    },
    events: (options = {}) => followEvents(url, caller, options),
  };
}
