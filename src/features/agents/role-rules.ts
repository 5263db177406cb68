import { BrokerError } from "../../core/errors.ts";
import { keyOf } from "../../core/names.ts";
import type { Agent } from "../operation.ts";

/** Whom a strict agent may not address: these two speak only through the product-manager. */
const outOfReach = new Map([
  ["developer", "planner"],
  ["planner", "developer"],
]);

/** Whether an agent is held to `role`. */
export const isStrict = (agent: Agent, role: string) => agent.strict && keyOf(agent.role) === role;

/** Refuses a message or an assignment from a strict agent to a role that it may not address. */
export function refuseOutOfReach(agent: Agent, targetRole: string): void {
  if (!agent.strict || outOfReach.get(keyOf(agent.role)) !== keyOf(targetRole)) return;
  throw new BrokerError(
    "role_rule",
    `A ${agent.role} does not address a ${targetRole}. Tell the product-manager instead.`,
  );
}
