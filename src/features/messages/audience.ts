import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { agentById, agentByName, agentNotFound } from "../agents/directory.ts";
import { refuseOutOfReach } from "../agents/role-rules.ts";
import type { Broker } from "../broker.ts";
import { findChannel, requireChannel } from "../channels/directory.ts";
import type { Audience } from "../inbox/letter.ts";
import type { Agent } from "../operation.ts";
import { type Address, parseAddress } from "./address.ts";
import type { Original } from "./visibility.ts";

/** Where a reply goes when it names no address: to the original's channel, or else to its other party. */
function replyAddress(sender: Agent, original: Original | undefined): Address | Audience {
  if (!original) throw new BrokerError("validation_error", 'Say where it goes: give "to", "channel" or "reply_to".');
  if (original.channelId !== null) return parseAddress(original.address);
  if (original.senderId === null) {
    throw new BrokerError("validation_error", 'A notice from the broker takes no reply. Acknowledge it, or give "to".');
  }
  const other = original.senderId === sender.id ? original.recipientId : original.senderId;
  return other === null ? parseAddress(original.address) : { kind: "agent", id: other };
}

async function roleAddressed(broker: Broker, workspaceId: number, audience: Audience) {
  if (audience.kind === "role") return audience.role;
  if (audience.kind === "agent") return (await agentById(broker, audience.id))?.role;
  return audience.kind === "name" ? (await agentByName(broker, workspaceId, audience.name))?.role : undefined;
}

interface Destination {
  address: Address | undefined;
  original: Original | undefined;
  hold: boolean | undefined;
}

export async function findAudience(broker: Broker, sender: Agent, to: Destination): Promise<Audience> {
  const address = to.address ?? replyAddress(sender, to.original);
  if (address.kind === "channel") {
    return { kind: "channel", ...(await requireChannel(broker, sender.workspaceId, address.name)) };
  }
  // Only a name that an agent can register is worth holding for.
  const hold = to.hold && address.kind === "name" && field.name.safeParse(address.name).success;
  const audience = address.kind === "name" ? { kind: address.kind, name: address.name, hold } : address;

  const role = sender.strict ? await roleAddressed(broker, sender.workspaceId, audience) : undefined;
  if (role) refuseOutOfReach(sender, role);
  return audience;
}

/** Why a message to this audience reached nobody. */
export async function undeliverable(broker: Broker, workspaceId: number, audience: Audience): Promise<BrokerError> {
  if (audience.kind === "role") {
    return new BrokerError(
      "no_agents_with_role",
      `No other agent has the role ${audience.role}. list_peers shows the roles.`,
    );
  }
  if (audience.kind !== "name") {
    return new BrokerError(
      "agent_not_found",
      "The other party of that message is gone. list_peers shows who is here.",
      {
        suggestions: [],
      },
    );
  }
  const channel = await findChannel(broker.db, workspaceId, `#${audience.name}`);
  if (channel) {
    const message = `Nobody is named ${audience.name}. Did you mean the channel ${channel.name}?`;
    return new BrokerError("agent_not_found", message, { suggestions: [channel.name] });
  }
  const holdable = field.name.safeParse(audience.name).success;
  const advice = holdable ? "To keep it for whoever first registers that name, send it with hold: true." : "";
  return agentNotFound(broker.db, workspaceId, audience.name, advice);
}
