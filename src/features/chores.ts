import { forgetIdempotencyKeys } from "./agents/idempotency.ts";
import { writeLastSeen } from "./agents/last-seen.ts";
import { forgetDisplacedSessions } from "./agents/sessions.ts";
import type { Chore } from "./broker.ts";
import { freeStalledLocks, probeDatabase } from "./health/database.ts";
import { reportDatabaseOutage, reportListenerOutage } from "./health/outages.ts";
import { expireMail } from "./inbox/expiry.ts";
import { expireHeldMail } from "./inbox/held.ts";
import { forgetSubscriptions } from "./inbox/subscriptions.ts";
import { wakeMissedWaiters } from "./inbox/waiters.ts";
import { postAlerts } from "./oversight/webhook.ts";
import { pruneAgents } from "./presence/prune.ts";
import { sweepStaleAgents } from "./presence/sweep-stale.ts";
import { expireReservations } from "./reservations/holdings.ts";
import { sweepSilentRunners, sweepUnstartedRuns } from "./runs/sweep-runs.ts";
import { expireState } from "./state/entries.ts";
import { timeOutTasks } from "./tasks/timeouts.ts";
import { offerMissedWork } from "./tasks/waiters.ts";
import { forgetOldWindows, sweepEndedWindows } from "./windows/end-window.ts";

export const chores: Chore[] = [
  probeDatabase,
  freeStalledLocks,
  reportDatabaseOutage,
  reportListenerOutage,
  writeLastSeen,
  sweepStaleAgents,
  sweepSilentRunners,
  sweepUnstartedRuns,
  sweepEndedWindows,
  forgetOldWindows,
  timeOutTasks,
  expireHeldMail,
  expireMail,
  expireState,
  expireReservations,
  pruneAgents,
  wakeMissedWaiters,
  offerMissedWork,
  forgetIdempotencyKeys,
  forgetDisplacedSessions,
  forgetSubscriptions,
  postAlerts,
];
