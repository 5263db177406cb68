import { keyOf } from "../../core/names.ts";
import type { StartOrder } from "../../features/runs/protocol.ts";
import { chooseDirectory } from "./directories.ts";
import type { ProfilesFile } from "./profiles-file.ts";
import { Refused } from "./refusal.ts";
import type { Plan } from "./run.ts";
import type { Spending } from "./spending.ts";

const same = (a: string, b: string) => keyOf(a) === keyOf(b);

type Situation = { file: ProfilesFile; owner: string; folder?: string; running: Plan[]; spending: Spending };

/** Decides from this machine's profiles file alone whether an order may run, whatever the server has checked. */
export function admit(order: StartOrder, { file, owner, folder, running, spending }: Situation): Plan {
  // Both become part of a path.
  if (!/^[\w-]+$/.test(order.name + order.ticket)) throw new Refused("spawn_failed", "The order is malformed.");
  const own = same(order.user, owner);
  if (own && file.error) throw new Refused("invalid_profile", `The profiles file cannot be read: ${file.error}.`);
  const entry = file.entries.find(({ name }) => same(name, order.profile));
  if (!entry || !(own || entry.profile.allow.some((user) => same(user, order.user) || same(user, "all")))) {
    throw new Refused("profile_not_found", `There is no profile ${order.profile}. Call list_profiles.`);
  }
  const { name, profile, error } = entry;
  if (error) throw new Refused("invalid_profile", `Profile ${name} needs fixing: ${error}.`);

  const fallbacks = [own ? order.window_folder : undefined, folder];
  const start = chooseDirectory(profile, { cwd: order.cwd, own, fallbacks });
  const budgets = running.filter((plan) => same(plan.order.profile, name)).map((plan) => plan.budget);
  if (budgets.length >= profile.max_instances) {
    throw new Refused("agent_already_running", `${name} is at its max_instances. Wait for a run to end, or stop one.`);
  }
  const budget = spending.budgetFor(entry, budgets);
  if (budget === 0) {
    const message = `${name} has no daily_budget_usd left of its $${profile.daily_budget_usd}. Raise it, or wait a day.`;
    throw new Refused("limit_reached", message);
  }
  return {
    order: { ...order, token: profile.auto_register ? order.token : undefined },
    profile,
    folder: start,
    budget,
  };
}
