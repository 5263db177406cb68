import { and, eq, gt, inArray, type SQL, sql } from "drizzle-orm";
import { agents } from "../../../drizzle/agents.ts";
import { windows } from "../../../drizzle/windows.ts";
import type { Broker } from "../broker.ts";

/** Joins an agent and its window. */
export const bound = and(eq(windows.userId, agents.userId), eq(windows.session, agents.session));

const hasWindow = (where: SQL) => sql`exists (select from ${windows} where ${and(bound, where)})`;

export const windowHasEnded = hasWindow(inArray(windows.state, ["closed", "died"]));

export const isWakeable = ({ clock }: Broker) =>
  sql`(${agents.leftAt} is null and (${agents.standingOn} is not null or ${hasWindow(gt(windows.wakeableUntil, clock.now()))}))`;
