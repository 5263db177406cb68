import type { Outcome, Refusal, StartOrder } from "../../features/runs/protocol.ts";
import { messageOf } from "../message-of.ts";
import type { openOutbox } from "./outbox.ts";
import { Refused } from "./refusal.ts";
import { type Machine, type Plan, startRun } from "./run.ts";
import type { Spending } from "./spending.ts";

export type RunReport = { ticket: string; pid?: number; refusal?: Refusal; outcome?: Outcome };

type Parts = {
  machine: Machine;
  outbox: ReturnType<typeof openOutbox>;
  spending: Spending;
  admit: (order: StartOrder, running: Plan[]) => Plan;
  /** Resolves to whether the server has dealt with it. */
  report: (report: RunReport) => Promise<boolean>;
  log: (line: string) => void;
};

/** A client that was killed reports no cost, and is charged what it was allowed. */
function charge({ cost_usd, signal, status }: Outcome, { profile, budget = 0 }: Plan): number {
  if (cost_usd !== undefined) return cost_usd;
  // What was allowed may be the whole day's budget. A stop is somebody's choice and repeats nothing, so it costs less.
  if (status === "stopped") return signal ? Math.min(budget, profile.max_budget_usd ?? 0) : 0;
  return signal || status === "timed_out" ? budget : 0;
}

/** Sees each order through, from its admission to the server's receipt of its result. */
export function createSupervisor({ machine, outbox, spending, admit, report, log }: Parts) {
  /** Orders whose last report is still to be confirmed. */
  const taken = new Map<string, Promise<void>>();
  const running = new Map<string, { plan: Plan; halt: AbortController; over: Promise<unknown> }>();

  async function deliver(ticket: string, outcome: Outcome, pid?: number) {
    if (await report({ ticket, pid, outcome })) outbox.remove(ticket);
  }

  /** Resolves once the result is on disk. */
  async function supervise(plan: Plan, halt: AbortSignal) {
    const { ticket, run_id, name, profile, spawned_by } = plan.order;
    const { pid, stop, ended } = await startRun(plan, machine);
    log(`Run ${run_id}: started ${name} for ${spawned_by}, pid ${pid}.`);
    void report({ ticket, pid });
    if (halt.aborted) stop();
    halt.addEventListener("abort", () => stop());

    const outcome = await ended;
    log(`Run ${run_id}: ${name} ended, ${outcome.status}.`);
    const cost = charge(outcome, plan);
    for (const save of [() => outbox.add(ticket, outcome), () => cost && spending.add(profile, cost)]) {
      try {
        save();
      } catch (error) {
        log(`Run ${run_id}: could not write to the state folder: ${messageOf(error)}`);
      }
    }
    return { pid, outcome };
  }

  async function carryOut(order: StartOrder) {
    const { ticket } = order;
    const attempt = async () => {
      const plan = admit(
        order,
        Array.from(running.values(), (run) => run.plan),
      );
      const halt = new AbortController();
      const over = supervise(plan, halt.signal).finally(() => running.delete(ticket));
      running.set(ticket, { plan, halt, over });
      return over;
    };
    await attempt().then(
      ({ outcome, pid }) => deliver(ticket, outcome, pid),
      (error) => {
        const code = error instanceof Refused ? error.code : "spawn_failed";
        log(`Run ${order.run_id}: did not start, ${code}.`);
        return report({ ticket, refusal: { code, message: messageOf(error).slice(0, 4000) } });
      },
    );
  }

  return {
    state: () => ({
      taken: [...taken.keys()],
      running: [...running].flatMap(([ticket, { halt }]) => (halt.signal.aborted ? [] : ticket)),
    }),
    start(order: StartOrder) {
      if (taken.has(order.ticket)) return;
      taken.set(
        order.ticket,
        carryOut(order).finally(() => taken.delete(order.ticket)),
      );
    },
    stop: (ticket: string) => running.get(ticket)?.halt.abort(),
    /** Resolves when every child is gone. */
    async stopAll() {
      for (const { halt } of running.values()) halt.abort();
      await Promise.allSettled(Array.from(running.values(), ({ over }) => over));
    },
    allReported: () => Promise.allSettled(taken.values()),
    /** Sends the results that an earlier start of this runner could not. */
    deliverLeftovers: () => Promise.all([...outbox.pending].map(([ticket, outcome]) => deliver(ticket, outcome))),
  };
}
