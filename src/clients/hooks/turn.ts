import type { Arguments } from "../sdk/types.ts";
import type { Broker } from "./broker.ts";
import { briefingOwed } from "./files.ts";
import { callerOf, type Hook, type HookInput, tellModel } from "./hook.ts";
import { reservationWarning } from "./reservations.ts";
import { brief } from "./session.ts";
import { mailForAgent, mailForPerson, prefix } from "./wording.ts";

/** Tells the broker what the window is doing, and learns of mail that has not been mentioned yet. */
async function report(input: HookInput, broker: Broker, event: Arguments<"report_window">["event"]) {
  const { mail, person_mail } = await broker("report_window", { ...callerOf(input), event });
  return { mention: mail && mailForAgent(mail), systemMessage: person_mail && mailForPerson(person_mail) };
}

export const promptSubmitted: Hook = async (input, broker) => {
  // The doorbell and finished background work arrive as prompts too, and must not pass for a person.
  const { prompt = "" } = input;
  const event = prompt.startsWith(prefix) ? "woken" : prompt.startsWith("<task-notification>") ? "working" : "prompt";
  const briefing = briefingOwed.read() === undefined ? undefined : await brief(input, broker);
  const { mention, systemMessage } = await report(input, broker, event);
  return { ...tellModel(input, briefing, mention), systemMessage };
};

export const toolUsed: Hook = async (input, broker) => {
  const [{ mention, systemMessage }, warning] = await Promise.all([
    report(input, broker, "working"),
    // A file must be read before it is edited, so this is the last moment at which a warning can prevent the edit.
    input.tool_name === "Read" ? reservationWarning(input, broker) : undefined,
  ]);
  return { ...tellModel(input, mention, warning), systemMessage };
};

export const stopping: Hook = async (input, broker) => {
  const { mention, systemMessage } = await report(input, broker, input.stop_hook_active ? "idle" : "stopping");
  return mention ? { decision: "block", reason: mention, systemMessage } : { systemMessage };
};

export const statusChanged =
  (event: "blocked" | "interrupted"): Hook =>
  async (input, broker) => {
    await report(input, broker, event);
    return {};
  };
