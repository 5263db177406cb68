import { and, eq } from "drizzle-orm";
import { channelMembers, channels } from "../../../drizzle/channels.ts";
import { createCache } from "../../core/cache.ts";
import { BrokerError } from "../../core/errors.ts";
import { keyOf, nearNames } from "../../core/names.ts";
import type { Queries } from "../../db/pool.ts";
import { type Broker, perBroker } from "../broker.ts";

export interface Channel {
  id: number;
  name: string;
}

const cache = perBroker(({ bus }) => {
  const byName = createCache<string, Channel>();
  // Only a reset deletes a channel, and none is ever renamed.
  bus.addCache((hint) => (!hint || hint.kind === "reset") && byName.clear());
  return byName;
});

export async function findChannel({ orm }: Queries, workspaceId: number, name: string): Promise<Channel | undefined> {
  const [channel] = await orm
    .select({ id: channels.id, name: channels.name })
    .from(channels)
    .where(and(eq(channels.workspaceId, workspaceId), eq(channels.key, keyOf(name))));
  return channel;
}

export async function requireChannel(broker: Broker, workspaceId: number, name: string): Promise<Channel> {
  const { db } = broker;
  const channel = await cache(broker).get(`${workspaceId} ${keyOf(name)}`, () => findChannel(db, workspaceId, name));
  if (channel) return channel;
  const all = await db.orm.select({ name: channels.name }).from(channels).where(eq(channels.workspaceId, workspaceId));
  const suggestions = nearNames(
    name,
    all.map((row) => row.name),
  );
  const meant = suggestions.length > 0 ? ` Did you mean ${suggestions.join(", ")}?` : "";
  throw new BrokerError("channel_not_found", `There is no channel ${name}.${meant} create_channel makes one.`, {
    suggestions,
  });
}

export async function channelsOf({ orm }: Queries, agentId: number): Promise<string[]> {
  const joined = await orm
    .select({ name: channels.name })
    .from(channelMembers)
    .innerJoin(channels, eq(channels.id, channelMembers.channelId))
    .where(eq(channelMembers.agentId, agentId))
    .orderBy(channels.key);
  return joined.map((channel) => channel.name);
}
