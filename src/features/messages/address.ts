import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { keyOf, namePattern } from "../../core/names.ts";

export type Address =
  { kind: "name"; name: string } | { kind: "role"; role: string } | { kind: "channel"; name: string } | { kind: "all" };

/** Reads `to` in any of its spellings. */
export function parseAddress(typed: string): Address {
  const to = typed.trim().replace(/^@/, "");
  if (to === "*" || keyOf(to) === "all") return { kind: "all" };

  const role = to.match(/^role:(.*)$/is)?.[1];
  if (role !== undefined && namePattern.test(role)) return { kind: "role", role };

  const channel = to.match(/^(?:channel:|(?=#))(.*)$/is)?.[1];
  const { data: name } = (channel === undefined ? field.peer : field.channel).safeParse(channel ?? to);
  if (name !== undefined) return { kind: channel === undefined ? "name" : "channel", name };

  throw new BrokerError("validation_error", '"to" must be one name, user:NAME, role:ROLE, #CHANNEL or all.');
}

/** Where `to` and `channel` together point, if either is given. */
export function chosenAddress(to: string | undefined, channel: string | undefined): Address | undefined {
  if (channel === undefined) return to === undefined ? undefined : parseAddress(to);
  // Beside its own channel, a name needs no "#".
  const address = to === undefined || keyOf(`#${to}`) === keyOf(channel) ? undefined : parseAddress(to);
  if (address && (address.kind !== "channel" || keyOf(address.name) !== keyOf(channel))) {
    throw new BrokerError("validation_error", `"to" and "channel" disagree. Give only one of them.`);
  }
  return { kind: "channel", name: channel };
}
