import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Outcome } from "../../features/runs/protocol.ts";
import { readJson, writeJson } from "./state-folder.ts";

/** Results that the server has not confirmed, a file each. They outlast an outage and a restart of the runner. */
export function openOutbox(folder: string) {
  mkdirSync(folder, { recursive: true });
  const fileOf = (ticket: string) => join(folder, `${ticket}.json`);
  const saved = readdirSync(folder).filter((name) => name.endsWith(".json"));
  const pending = new Map(saved.map((name) => [basename(name, ".json"), readJson(join(folder, name)) as Outcome]));
  return {
    pending: pending as ReadonlyMap<string, Outcome>,
    /** Throws if the disk refuses it. The result is then still pending, in memory. */
    add(ticket: string, outcome: Outcome) {
      pending.set(ticket, outcome);
      writeJson(fileOf(ticket), outcome);
    },
    remove(ticket: string) {
      pending.delete(ticket);
      rmSync(fileOf(ticket), { force: true });
    },
  };
}
