import type { Offer } from "../../features/runs/protocol.ts";
import type { ProfilesFile } from "./profiles-file.ts";
import type { Spending } from "./spending.ts";

/** The part of each profile that the server needs to list it and to prepare a run. */
export const offersOf = ({ entries }: ProfilesFile, spending: Spending): Offer[] =>
  entries.map((entry) => {
    const { allow, model, description, directories, role, auto_register, on_demand } = entry.profile;
    const { max_instances, timeout_seconds } = entry.profile;
    return {
      ...{ name: entry.name, error: entry.error, allow, model, description, directories, role, auto_register },
      ...{ on_demand, max_instances, timeout_seconds, exhausted: spending.isExhausted(entry) },
    };
  });
