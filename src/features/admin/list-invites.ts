import { eq, gt } from "drizzle-orm";
import { z } from "zod";
import { invites } from "../../../drizzle/invites.ts";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { page } from "../../core/results.ts";
import { defineOperation } from "../operation.ts";
import { openInvites } from "./invites.ts";

export const listInvites = defineOperation({
  name: "list_invites",
  description: "Lists the invites that can still be redeemed, without their codes.",
  access: { scope: "admin", agent: "optional", pinned: false },
  input: z.object({ after: field.id.default(0).describe("An invite's id") }),
  output: z.object({
    invites: z.array(
      z.object({
        id: field.id,
        user: z.string(),
        created_by: z.string(),
        created_at: field.time,
        expires_at: field.time,
      }),
    ),
    more: z.boolean().optional(),
  }),
  async handler({ broker, principal }, { after }) {
    const where = [eq(invites.workspaceId, principal.workspaceId), gt(invites.id, after)];
    const found = await openInvites(broker.db, broker.clock.now(), ...where).limit(limits.page + 1);
    const { rows, more } = page(found, limits.page);
    return {
      invites: rows.map(({ invite, user, inviter }) => ({
        id: invite.id,
        user,
        created_by: inviter,
        created_at: invite.createdAt.toISOString(),
        expires_at: invite.expiresAt.toISOString(),
      })),
      more: more || undefined,
    };
  },
});
