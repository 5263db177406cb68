import { packageRoot } from "../../core/package-root.ts";
import { checkoutOf, repoOf } from "../checkout.ts";
import { localTime } from "./format.ts";
import { clientFor } from "./session.ts";
import { type Common, remark, show } from "./terminal.ts";

/** What npm can install this program from, if this copy is a clone and so knows. */
async function source() {
  const remote = checkoutOf(packageRoot) === packageRoot ? await repoOf(packageRoot, 5000) : undefined;
  const url = remote?.replace(/^([\w.-]+@[\w.-]+):/, "ssh://$1/").replace(/^ssh:\/\/(?![^/]*@)/, "ssh://git@");
  return url && /^(https?|ssh):\/\//.test(url) ? `git+${url}` : undefined;
}

export async function invite(user: string, options: Common) {
  const created = await clientFor(options).call("create_invite", { user });
  const from = await source();
  await show(
    options,
    created,
    () => `You are invited to our Agent Broker as ${created.user}. With Node 20.19 or later, run:

  npm install --global ${from ?? "PACKAGE"}
  agent-broker join "${created.url}"
  agent-broker connect claude
${from ? "" : "\nPACKAGE is the agent-broker .tgz file, or git+ and the URL of its repository."}
In place of claude, you can connect codex, gemini or cursor.
The invite works once, until ${localTime(created.expires_at)}.`,
  );
  if (created.hint) remark(`\n${created.hint}`);
}
