import fc from "fast-check";
import { expect, test } from "vitest";
import { taskPriorities, taskStatuses } from "../../drizzle/tasks.ts";
import { useBroker } from "../support/harness.ts";
import { createModel } from "./model.ts";
import { team } from "./team.ts";

// Departures are steps of their own, so nobody goes stale meanwhile.
const broker = useBroker({ env: { BROKER_STALE_AFTER: String(2 ** 31 - 1) } });

const roles = { lead: "peer", ann: "worker", bob: "worker" };
const who = fc.constantFrom("lead", "ann", "ann", "bob");
const assignee = fc.constantFrom("none", "none", "ann", "bob", "role:worker", "role:peer");
const priority = fc.constantFrom(...taskPriorities);
const pick = fc.noBias(fc.nat(1000));
const picks = fc.array(pick, { maxLength: 2 });
const timeout_seconds = fc.constantFrom(undefined, 900);
const kind = (name, weight, fields) => ({ weight, arbitrary: fc.record({ kind: fc.constant(name), ...fields }) });

const step = fc.oneof(
  kind("create", 3, { assignee, priority, picks, retries: fc.nat(1), timeout_seconds }),
  kind("claim", 5, { who }),
  kind("end own", 3, { who, status: fc.constantFrom("completed", "failed", "failed", "pending") }),
  kind("status", 5, { who, pick, status: fc.constantFrom(...taskStatuses.slice(1), "pending") }),
  kind("assignee", 1, { pick, value: assignee }),
  kind("priority", 1, { pick, value: priority }),
  kind("depends_on", 2, { pick, picks }),
  kind("leave", 2, { who }),
  kind("pass", 1, {}),
);

async function perform(agents, model, { kind, who, pick, picks = [], status, value, ...fields }) {
  const idOf = (n) => (n % model.size()) + 1;
  const ids = model.size() > 0 ? [...new Set(picks.map(idOf))] : [];
  const update = async (caller, task_id, args) =>
    (await agents[caller].raw("update_task", { task_id, ...args })).body.error?.code;

  if (kind === "create") {
    await agents.lead.create("x", { ...fields, depends_on: ids });
    model.create({ ...fields, depends_on: ids });
  } else if (kind === "claim") expect((await agents[who].claim())?.id).toBe(model.claimNext(who));
  else if (kind === "leave") {
    expect((await agents[who].call("unregister")).released_tasks).toEqual(model.heldBy(who));
    model.leave(who);
  } else if (kind === "pass") {
    await broker.advance(600_000);
    model.pass(600);
  } else if (model.size() === 0) return;
  else if (status) {
    const id = kind === "status" ? idOf(pick) : model.heldBy(who)[0];
    if (id) expect(await update(who, id, { status })).toBe(model.status(who, id, status));
  } else expect(await update("lead", idOf(pick), { [kind]: value ?? ids })).toBe(model[kind](idOf(pick), value ?? ids));
}

test("random work on the board does what a simple model does", { timeout: 120_000 }, async () => {
  const agrees = fc.asyncProperty(fc.array(step, { maxLength: 80, size: "max" }), async (steps) => {
    const agents = await team(broker);
    const model = createModel(roles);
    for (const next of steps) {
      await perform(agents, model, next);
      const { tasks, counts } = await agents.admin.call("list_tasks", { status: "all", limit: 200 });
      const expected = model.listing();
      expect(tasks.map(({ title, created_by, depends_on, retries_left, timeout_seconds, ...task }) => task)).toEqual(
        expected,
      );
      for (const status of taskStatuses)
        expect(counts[status]).toBe(expected.filter((t) => t.status === status).length);
    }
  });
  await fc.assert(agrees, { seed: 7, numRuns: Number(process.env.MODEL_RUNS ?? 8), endOnFailure: true });
});
