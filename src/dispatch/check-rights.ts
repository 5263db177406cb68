import { BrokerError } from "../core/errors.ts";
import { unauthorized } from "../features/auth/authenticate.ts";
import { type Operation, type Principal, scopes } from "../features/operation.ts";

export function checkRights({ name, access }: Operation, principal: Principal | undefined): void {
  if (access.scope === "public") return;
  if (!principal) throw unauthorized();
  if (scopes.indexOf(principal.scope) < scopes.indexOf(access.scope)) {
    throw new BrokerError(
      "forbidden",
      `${name} needs a token of scope ${access.scope}, and this one is ${principal.scope}.`,
    );
  }
  if (principal.pinnedAgentId !== null && !access.pinned) {
    throw new BrokerError("forbidden", `A token that acts as one agent cannot call ${name}. Ask your user.`);
  }
}
