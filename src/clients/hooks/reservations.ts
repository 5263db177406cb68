import { isAbsolute, relative, resolve, sep } from "node:path";
import { checkoutOf, repoOf } from "../checkout.ts";
import type { Broker } from "./broker.ts";
import { callerOf, gitTimeout, type Hook, type HookInput, tellModel, windowFolder } from "./hook.ts";
import { prefix, quoted } from "./wording.ts";

/** Who else has reserved the file that a tool call names, and why. */
export async function reservationWarning(input: HookInput, broker: Broker) {
  const named = input.tool_input?.file_path ?? input.tool_input?.notebook_path;
  if (typeof named !== "string") return undefined;
  const file = resolve(input.cwd, named);
  const checkout = checkoutOf(file);
  const inside = relative(checkout ?? windowFolder(input), file);
  const parts = inside.split(sep);
  if (!inside || parts[0] === ".." || isAbsolute(inside)) return undefined;

  const path = parts.join("/");
  const holders = async (repo?: string) =>
    (await broker("check_edit", { ...callerOf(input), path, repo })).reservations;
  // Most paths are reserved in no repo at all, and those need not wait for git.
  if ((await holders()).length === 0) return undefined;
  const reservations = await holders(await repoOf(checkout, gitTimeout));
  if (reservations.length === 0) return undefined;
  const who = reservations.map(({ holder, reason }) =>
    reason ? `${holder} (their reason: ${quoted(reason)})` : holder,
  );
  return `${prefix} ${quoted(path)} is reserved by ${who.join(" and ")}. Agree any change to it with them.`;
}

export const beforeEdit: Hook = async (input, broker) => {
  const warning = await reservationWarning(input, broker);
  return { ...tellModel(input, warning), systemMessage: warning };
};
