import { z } from "zod";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { defineOperation } from "../operation.ts";
import { entry, KEY_LENGTH, readEntries, stateKey } from "./entries.ts";

/** Sorts after anything that can follow a prefix. */
const HIGHEST = "\u{10FFFF}".repeat(KEY_LENGTH);

export const getState = defineOperation({
  name: "get_state",
  description: "Read shared state: one key, or all keys with a prefix.",
  tool: { readOnly: true },
  access: { scope: "read", agent: "optional", pinned: true },
  input: z.object({ key: stateKey.optional(), prefix: field.text(KEY_LENGTH).optional(), after: stateKey.optional() }),
  output: z.object({ entries: z.array(entry) }),
  async handler({ broker, principal }, { key, prefix = "", after }) {
    if (key !== undefined && !key.startsWith(prefix)) {
      throw new BrokerError("validation_error", '"key" and "prefix" disagree. Give only one of them.');
    }
    const range = { from: key ?? prefix, to: key ?? prefix + HIGHEST, after };
    return { entries: await readEntries(broker.db, principal.workspaceId, range, broker.clock.now()) };
  },
});
