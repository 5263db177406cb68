import { rmSync } from "node:fs";
import { hostname } from "node:os";
import { StartupError } from "../../core/errors.ts";
import { isLoopback } from "../../core/loopback.ts";
import { writePrivateFile } from "../../core/private-file.ts";
import { baseUrl } from "../base-url.ts";
import { findLogin, keepEarlierLogin, type Login, loginPath, saveLogin } from "../login.ts";
import { nodePost } from "../node-post.ts";
import { createClient } from "../sdk/index.ts";
import { bareToken } from "../typed-token.ts";
import { ask } from "./input.ts";
import { clientFor } from "./session.ts";
import { type Common, remark, show } from "./terminal.ts";

function switchTo(login: Login) {
  const kept = keepEarlierLogin(login);
  if (kept) remark(`The earlier login is kept in ${kept}`);
  saveLogin(login);

  const used = findLogin();
  if (used?.token !== login.token || used.url !== login.url) {
    remark("BROKER_URL or BROKER_TOKEN is set, and wins over the saved login. Unset both to use this one.");
  }
  if (login.url.startsWith("http:") && !isLoopback(login.url)) {
    remark("This address is not HTTPS, so anyone on the network between can read your token and messages.");
  }
}

export async function join(inviteUrl: string | undefined, options: Common) {
  const pasted = inviteUrl ?? (await ask("Invite URL: "));
  // Mail and chat programs add brackets, quotes and full stops.
  const [, address, code] = /(https?:\/\/[^\s#]+)#invite=(\w+)/i.exec(pasted) ?? [];
  if (!address || !code) {
    throw new StartupError(
      'That is not an invite, which looks like "https://HOST/#invite=CODE". Copy all of it, in quotes.',
    );
  }
  const url = baseUrl(address);

  // The invite works once, so find out first whether the login can be saved.
  writePrivateFile(`${loginPath()}.trial`, "");
  rmSync(`${loginPath()}.trial`);
  const label = `command line on ${hostname()}`.slice(0, 100);
  const { token, ...joined } = await createClient({ url, post: nodePost }).call("redeem_invite", { code, label });
  switchTo({ url, token });
  await show(
    options,
    { ...joined, url },
    () => `Joined ${url} as ${joined.user}.\nNext: agent-broker connect claude (or codex, gemini, cursor)`,
  );
}

export async function login(address: string, options: Common) {
  const url = baseUrl(address);
  // A token that the environment gives for another broker is not sent to this one.
  const { BROKER_URL, BROKER_TOKEN } = process.env;
  const given = baseUrl(BROKER_URL?.trim() || url) === url && BROKER_TOKEN?.trim();
  const token = given || bareToken(await ask("Token (not shown): ", { secret: true }));
  if (!token) throw new StartupError("No token was given. Type it at the prompt, pipe it in, or set BROKER_TOKEN.");

  const me = await clientFor({}, { url, token }).call("whoami", {});
  switchTo({ url, token });
  await show(options, me, () => `Logged in to ${url} as ${me.user} (${me.scope} token), in workspace ${me.workspace}.`);
}
