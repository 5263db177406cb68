import { hostname } from "node:os";
import { writePrivateFile } from "../../core/private-file.ts";
import { checkoutOf, repoOf } from "../checkout.ts";
import { readIfPresent } from "../read-if-present.ts";
import { CallError } from "../sdk/call-error.ts";
import { type Broker, configuredLogin } from "./broker.ts";
import { briefingOwed, forgetWindow, loginFile } from "./files.ts";
import {
  callerOf,
  gitTimeout,
  type Hook,
  type HookInput,
  isRunning,
  tellModel,
  windowFolder,
  windowPid,
} from "./hook.ts";
import { briefing } from "./wording.ts";

/** Gives this window its agent. Doing so twice changes nothing. */
export async function openWindow(input: HookInput, broker: Broker) {
  const name = process.env.BROKER_AGENT?.trim();
  const place = { machine: hostname(), folder: windowFolder(input) };
  const [{ pids }, repo] = await Promise.all([
    broker("list_windows", place),
    repoOf(checkoutOf(place.folder), gitTimeout),
  ]);
  return broker("open_window", {
    ...place,
    session: input.session_id,
    pid: windowPid,
    repo,
    name,
    continues: input.source !== "startup",
    // Only this machine can tell which of the folder's other windows still run.
    dead: pids.filter((pid) => !isRunning(pid)),
    headless: process.env.CLAUDE_CODE_SESSION_ATTENDED === "0",
  }).catch((error: CallError) => {
    throw new CallError({ code: error.code, message: error.message.replace(/^.*"name"/, "BROKER_AGENT") });
  });
}

/** Opens the window, and gives the lines that tell the model who it is. If that fails, the next prompt tries again. */
export async function brief(input: HookInput, broker: Broker) {
  const opened = await openWindow(input, broker).catch((error) => {
    briefingOwed.write("");
    throw error;
  });
  briefingOwed.clear();
  return briefing(opened);
}

export const sessionStart: Hook = async (input, broker) => {
  const login = JSON.stringify(configuredLogin());
  if (readIfPresent(loginFile()) !== login) writePrivateFile(loginFile(), login);
  return tellModel(input, await brief(input, broker));
};

export const sessionEnd: Hook = async (input, broker) => {
  // The window lives on under a new session, whose start hook takes the agent along.
  if (input.reason === "clear" || input.reason === "resume") return {};
  // If this fails, or Claude Code cuts it short, the doorbell lives on to report the end.
  await broker("close_window", { session: input.session_id }).then(forgetWindow, () => {});
  return {};
};

export const subagentStop: Hook = async (input, broker) => {
  if (input.agent_id) await broker("close_window", callerOf(input));
  return {};
};
