import { z } from "zod";
import * as field from "../../core/fields.ts";
import { keyOf } from "../../core/names.ts";
import type { Agent } from "../operation.ts";

/** A message as results show it. */
export const message = z.object({
  id: field.id,
  from: z.string(),
  owner: z.string().describe("The sender's user"),
  to: z.string(),
  content: z.string(),
  sent_at: field.time,
  type: z.string().optional(),
  reply_to: field.id.optional(),
  expires_at: field.time.optional(),
});

export type Audience =
  | { kind: "name"; name: string; hold?: boolean | undefined }
  | { kind: "agent"; id: number }
  | { kind: "role"; role: string }
  | { kind: "channel"; id: number; name: string }
  | { kind: "all" };

/** A message on its way in. */
export interface Letter {
  /** Absent for the broker's notices. */
  sender?: Agent;
  audience: Audience;
  content: string;
  type?: string | undefined;
  reply?: { to: number; thread: number } | undefined;
  expiresAt?: Date | undefined;
  topic?: string | undefined;
  idempotency?: { key: string; fingerprint: string } | undefined;
}

/** Removes case in any script. Done here because what Postgres folds depends on the database's locale. */
export const fold = (text: string) =>
  text.normalize("NFC").toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ");

const mentionsIn = (content: string) => [...new Set(content.match(/(?<=(?<![\w@])@)[\w-]+/g)?.map(keyOf))];

function addressOf(audience: Audience): string | undefined {
  if (audience.kind === "role") return `role:${audience.role}`;
  if (audience.kind === "all") return "all";
  return "name" in audience ? audience.name : undefined;
}

/** Characters that a message's field names, ids and times take in a result, at most. */
const ENVELOPE = { plain: 120, type: 8, reply: 24, expiry: 40, address: 37 };

/** The record that `deliver` reads. */
export function toRecord(letter: Letter) {
  const { sender, audience, content, type, reply, expiresAt } = letter;
  const from = sender?.name ?? "broker";
  const owner = sender?.owner ?? "broker";
  const address = addressOf(audience);
  const direct = audience.kind === "name" || audience.kind === "agent";
  return {
    kind: audience.kind,
    target:
      audience.kind === "name" ? keyOf(audience.name) : audience.kind === "role" ? keyOf(audience.role) : undefined,
    target_id: "id" in audience ? audience.id : undefined,
    hold: audience.kind === "name" && audience.hold,
    direct,
    address,
    sender_id: sender?.id,
    sender_user_id: sender?.userId,
    sender: from,
    owner,
    content,
    folded: /[^\0-\x7f]/.test(content) ? fold(content) : undefined,
    mentions: direct ? undefined : mentionsIn(content),
    size:
      ENVELOPE.plain +
      from.length +
      owner.length +
      (address?.length ?? ENVELOPE.address) +
      JSON.stringify(content).length +
      (type ? ENVELOPE.type + JSON.stringify(type).length : 0) +
      (reply ? ENVELOPE.reply : 0) +
      (expiresAt ? ENVELOPE.expiry : 0),
    type,
    reply_to: reply?.to,
    thread_id: reply?.thread,
    expires_at: expiresAt,
    topic: letter.topic,
    key: letter.idempotency?.key,
    fingerprint: letter.idempotency?.fingerprint,
  };
}
