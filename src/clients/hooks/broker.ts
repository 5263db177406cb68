import { StartupError } from "../../core/errors.ts";
import { baseUrl } from "../base-url.ts";
import type { Login } from "../login.ts";
import type { Arguments, OperationName, Result } from "../sdk/types.ts";

/** A call that failed, with the broker's error code, or `unreachable` when no broker answered. */
export class CallFailed extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** Whether the same call may well succeed in a moment. */
export const isOutage = ({ code }: CallFailed) =>
  ["unreachable", "unavailable", "rate_limited", "internal"].includes(code);

export function configuredLogin(): Login {
  const { CLAUDE_PLUGIN_OPTION_URL: url = "", CLAUDE_PLUGIN_OPTION_TOKEN: token = "" } = process.env;
  return { url: url.trim(), token: token.trim() };
}

// Loading `fetch` costs as much as starting Node, and a hook runs after every tool call.
async function post(url: string, token: string, body: string, timeout: number) {
  const { request } = url.startsWith("https:") ? await import("node:https") : await import("node:http");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return new Promise<string>((resolve, reject) => {
    const outgoing = request(url, { method: "POST", headers }, (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (chunk) => {
        text += chunk;
      });
      response.on("end", () => resolve(text)).on("error", reject);
    });
    const timer = setTimeout(() => outgoing.destroy(new Error("no answer in time")), timeout);
    outgoing.on("close", () => clearTimeout(timer));
    outgoing.on("error", reject).end(body);
  });
}

/** A client for one broker. `timeLeft` gives the milliseconds that a call may take. */
export function connect({ url, token }: Login, timeLeft: () => number) {
  return async <Name extends OperationName>(name: Name, input: Arguments<Name>): Promise<Result<Name>> => {
    if (!/^[!-~]+$/.test(token)) throw new CallFailed("unauthorized", "The token is missing or malformed.");
    const answer = await (async () =>
      post(`${baseUrl(url)}/api/v1/${name}`, token, JSON.stringify(input), timeLeft()))()
      .then(JSON.parse)
      .catch((error) => {
        if (error instanceof StartupError) throw new CallFailed("bad_url", error.message);
        const why = error instanceof SyntaxError ? "something else answered" : (error.code ?? error.message);
        throw new CallFailed("unreachable", `No broker answers at ${baseUrl(url)} (${why}).`);
      });
    if (answer.error) throw new CallFailed(answer.error.code, answer.error.message);
    return answer;
  };
}

export type Broker = ReturnType<typeof connect>;
