import { endStalledHolders } from "../../db/locks.ts";
import type { Chore } from "../broker.ts";

export const probeDatabase: Chore = {
  name: "probe the database",
  everyMs: 500,
  async run({ db: { breaker }, log }) {
    const wasOpen = breaker.open;
    await breaker.probe();
    if (breaker.open && !wasOpen) log.warn("the database is away: calls fail until it answers");
    if (wasOpen && !breaker.open) log.info("the database answers again");
  },
};

export const freeStalledLocks: Chore = {
  name: "free stalled locks",
  everyMs: 500,
  async run({ db, log }) {
    const ended = await endStalledHolders(db.sql);
    if (ended > 0) log.warn({ ended }, "rolled back a transaction whose connection went silent");
  },
};
