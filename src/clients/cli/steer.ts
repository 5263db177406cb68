import { StartupError } from "../../core/errors.ts";
import { requireLogin } from "../login.ts";
import { plural } from "../plural.ts";
import { ask } from "./input.ts";
import { clientFor } from "./session.ts";
import { type Common, remark, show } from "./terminal.ts";

/** An empty name, as from an unset shell variable, must not come to mean every agent. */
function target(agent: string | undefined, { as }: Common) {
  const name = agent ?? as;
  if (name?.trim() === "")
    throw new StartupError("The agent's name is empty. Leave it out to mean the whole workspace.");
  return { agent: name };
}

export async function pause(agent: string | undefined, options: Common) {
  const result = await clientFor({}).call("pause", target(agent, options));
  await show(
    options,
    result,
    () => `${result.agent ?? "The workspace"} is paused: no wakes, claims or spawns. Mail is kept.`,
  );
}

export async function resume(agent: string | undefined, options: Common) {
  const result = await clientFor({}).call("resume", target(agent, options));
  await show(options, result, () => `${result.agent ?? "The workspace"} is resumed.`);
}

export async function reset(options: Common & { confirm?: string }) {
  if (options.as !== undefined) throw new StartupError("reset is never about one agent, so it does not take --as.");
  const client = clientFor(options);
  let { confirm } = options;
  if (confirm === undefined) {
    const { workspace, scope } = await client.call("whoami", {});
    const effect =
      scope === "admin"
        ? `This deletes every agent, message and task of workspace ${workspace} at ${requireLogin().url}.`
        : "This unregisters your agents and empties their inboxes.";
    if (!process.stdin.isTTY) throw new StartupError(`${effect} To go ahead, add: --confirm ${workspace}`);
    remark(effect);
    confirm = await ask(`Type ${workspace} to go ahead: `);
    if (confirm !== workspace) throw new StartupError("Nothing was changed.");
  }
  const result = await client.call("reset", { confirm });
  await show(options, result, () =>
    result.reset === "workspace"
      ? "The workspace is empty. Users and tokens are kept."
      : `Reset ${plural(result.agents ?? 0, "agent")}.`,
  );
}
