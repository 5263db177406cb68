import { baseUrl } from "../base-url.ts";
import type { Login } from "../login.ts";
import { nodePost } from "../node-post.ts";
import { type Arguments, CallError, createClient, type OperationName } from "../sdk/index.ts";
import { fitsHeader } from "../typed-token.ts";

export function configuredLogin(): Login {
  const { CLAUDE_PLUGIN_OPTION_URL: url = "", CLAUDE_PLUGIN_OPTION_TOKEN: token = "" } = process.env;
  return { url: url.trim(), token: token.trim() };
}

function checked({ url, token }: Login): Login {
  if (!fitsHeader(token)) throw new CallError({ code: "unauthorized", message: "The token is missing or malformed." });
  try {
    return { url: baseUrl(url), token };
  } catch (error) {
    throw new CallError({ code: "validation_error", message: (error as Error).message }, { cause: error });
  }
}

/** Calls one broker, and fails only with a `CallError`. `timeLeft` gives the milliseconds that a call may take. */
export function connect(login: Login, timeLeft: () => number) {
  return async <Name extends OperationName>(name: Name, input: Arguments<Name>) => {
    const { url, token } = checked(login);
    const signal = AbortSignal.timeout(Math.ceil(timeLeft()));
    return createClient({ url, token, post: nodePost })
      .call(name, input, { signal })
      .catch((error) => {
        if (!signal.aborted) throw error;
        throw new CallError({ code: "unavailable", message: `No broker answered at ${url} in time.` });
      });
  };
}

export type Broker = ReturnType<typeof connect>;
