import { eq } from "drizzle-orm";
import { z } from "zod";
import { channels } from "../../../drizzle/channels.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { keyOf, reservedNames } from "../../core/names.ts";
import { only } from "../../db/pool.ts";
import { withLock } from "../../db/transaction.ts";
import { defineOperation } from "../operation.ts";
import { findChannel } from "./directory.ts";
import { DEFAULT_BACKLOG, join } from "./membership.ts";

export const createChannel = defineOperation({
  name: "create_channel",
  description: "Create a channel if it is new, and join it. Its posts wake its creator.",
  tool: { idempotent: true },
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({
    name: field.channel.refine((name) => !reservedNames.includes(keyOf(name.slice(1))), "is reserved"),
    purpose: field.text(500).optional(),
  }),
  output: z.object({ name: z.string(), created: z.boolean() }),
  handler: ({ broker, agent }, { name, purpose }) =>
    withLock(broker.db, "mail", agent.workspaceId, async (tx) => {
      const { workspaceId } = agent;
      const now = broker.clock.now();
      const existing = await findChannel(tx, workspaceId, name);
      if (existing) {
        await join(tx, existing, agent, { backlog: DEFAULT_BACKLOG, wake: undefined, now });
        return { name: existing.name, created: false };
      }

      const { maxChannels } = broker.config;
      if ((await tx.orm.$count(channels, eq(channels.workspaceId, workspaceId))) >= maxChannels) {
        throw new BrokerError(
          "limit_reached",
          `The workspace already has ${maxChannels} channels. Use one of them, or raise BROKER_MAX_CHANNELS.`,
        );
      }
      const values = { workspaceId, name, key: keyOf(name), purpose, createdAt: now };
      const channel = only(await tx.orm.insert(channels).values(values).returning());
      await join(tx, channel, agent, { backlog: 0, wake: true, now });
      return { name, created: true };
    }),
});
