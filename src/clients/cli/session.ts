import { StartupError } from "../../core/errors.ts";
import { type Login, requireLogin } from "../login.ts";
import { nodePost } from "../node-post.ts";
import { hasCode } from "../sdk/call-error.ts";
import { CallError, type Client, createClient } from "../sdk/index.ts";
import { fitsHeader } from "../typed-token.ts";
import type { Common } from "./terminal.ts";

/** A client for the login, that acts as an agent only if `--as` names one. */
export function clientFor({ as }: Common, { url, token }: Login = requireLogin()): Client {
  if (!fitsHeader(token)) throw new StartupError("The token holds a space or another character that no token has.");
  if (as !== undefined && !fitsHeader(as)) throw new StartupError("--as must be the name of one of your agents.");
  const client = createClient({ url, token, as, post: nodePost });
  return {
    ...client,
    call: (name, args, options) =>
      client.call(name, args, options).catch((error) => {
        if (!hasCode(error, "unauthorized")) throw error;
        // The broker's own advice is about HTTP headers.
        const message = `${url} does not accept the token: it is mistyped, expired or revoked. Get a new one with an invite, or run "agent-broker login ${url}".`;
        throw new CallError({ code: "unauthorized", message });
      }),
  };
}

/** A client that acts as the person, unless `--as` or a pinned token names an agent. */
export function actingClient(options: Common): Client {
  const plain = clientFor(options);
  if (options.as !== undefined) return plain;
  const person = clientFor({ as: "me" });
  return {
    ...person,
    async call(name, args, more) {
      try {
        return await person.call(name, args, more);
      } catch (error) {
        // Trying first saves everyone else the round trip that would tell a pinned token from theirs.
        if (!hasCode(error, "forbidden")) throw error;
        return plain
          .call(name, args, more)
          .catch((again) => Promise.reject(hasCode(again, "not_registered") ? error : again));
      }
    },
  };
}

/** Every item of a list that comes in pages. `next` gives the page after an item, or the first. */
export async function allPages<Item>(next: (last?: Item) => Promise<[items: Item[], more: boolean | undefined]>) {
  const all: Item[] = [];
  for (;;) {
    const [items, more] = await next(all.at(-1));
    all.push(...items);
    if (!more) return all;
  }
}
