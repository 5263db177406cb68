import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { writePrivateFile } from "../../../core/private-file.ts";
import { type Login, loginPath } from "../../login.ts";
import { readIfPresent } from "../../read-if-present.ts";
import { hasCode } from "../../sdk/call-error.ts";
import { clientFor } from "../session.ts";

const pathFor = (client: string) => join(dirname(loginPath()), "clients", client);

/** The file holds the broker's address and the token, a line each. */
function savedToken(client: string, url: string) {
  const [savedUrl, token] = readIfPresent(pathFor(client))?.split(/\s+/) ?? [];
  return savedUrl === url ? token : undefined;
}

/** A client's own `agent` token. It is remembered, so that connecting again leaves no unused token alive. */
export async function tokenFor(client: string, login: Login): Promise<string> {
  const asUser = clientFor({}, login);
  const saved = savedToken(client, login.url);
  if (saved) {
    const me = await asUser.call("whoami", {});
    const its = await clientFor({}, { ...login, token: saved })
      .call("whoami", {})
      .catch((error) => (hasCode(error, "unauthorized") ? undefined : Promise.reject(error)));
    if (its?.user === me.user && its.workspace === me.workspace) return saved;
  }
  const { token } = await asUser.call("create_token", { label: `${client} on ${hostname()}`.slice(0, 100) });
  writePrivateFile(pathFor(client), `${login.url}\n${token}\n`);
  return token;
}
