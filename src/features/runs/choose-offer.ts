import { BrokerError } from "../../core/errors.ts";
import { keyOf, nearNames } from "../../core/names.ts";
import type { Principal } from "../operation.ts";
import { runnerTrouble } from "./list-profiles.ts";
import { offersTo, type Runner } from "./runners.ts";

/** The one profile and runner that a caller means. What it may not use does not exist for it. */
export function chooseOffer(connected: Runner[], principal: Principal, wanted: { profile: string; runner?: string }) {
  const isOwn = (runner: Runner) => runner.userId === principal.userId;
  const considered = connected.filter(({ name }) => !wanted.runner || keyOf(name) === keyOf(wanted.runner));
  const visible = offersTo(principal.userName, considered);
  const matching = visible.filter(({ offer }) => keyOf(offer.name) === keyOf(wanted.profile));
  const own = matching.filter(({ runner }) => isOwn(runner));
  const candidates = own.length > 0 ? own : matching;

  const [chosen] = candidates;
  if (!chosen) {
    const unreadable = considered.find((runner) => isOwn(runner) && runner.profilesError);
    if (unreadable) throw new BrokerError("invalid_profile", `${runnerTrouble(unreadable)} Fix the file.`);
    const suggestions = nearNames(wanted.profile, [...new Set(visible.map(({ offer }) => offer.name))]);
    const where = wanted.runner ? ` named ${wanted.runner}` : "";
    const message = `No connected runner${where} offers you ${wanted.profile}. Call list_profiles.`;
    throw new BrokerError("profile_not_found", message, { suggestions });
  }
  const runners = [...new Set(candidates.map(({ runner }) => runner.name))];
  if (runners.length > 1) {
    const message = `Several runners offer ${wanted.profile}: ${runners.join(", ")}. Name one in "runner".`;
    throw new BrokerError("validation_error", message, { runners });
  }
  const { name, error } = chosen.offer;
  if (error) throw new BrokerError("invalid_profile", `Profile ${name} needs fixing: ${error}.`);
  return chosen;
}
