import { index, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { agentId } from "./agents.ts";
import { tokens } from "./auth.ts";
import { time } from "./columns.ts";

/** The inboxes that an MCP session follows. Stored, because its event stream may be open on any instance. */
export const subscriptions = pgTable(
  "subscriptions",
  {
    tokenId: integer()
      .notNull()
      .references(() => tokens.id, { onDelete: "cascade" }),
    /** Empty for a client that sends no session id. */
    session: text().notNull(),
    agentId: agentId(),
    /** As the client spelled it, which is how it expects it back. */
    uri: text().notNull(),
    usedAt: time().notNull(),
  },
  (t) => [primaryKey({ columns: [t.tokenId, t.session, t.agentId] }), index("subscriptions_agent").on(t.agentId)],
);
