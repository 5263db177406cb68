import { z } from "zod";
import { withBoard } from "../../db/transaction.ts";
import { defineOperation } from "../operation.ts";
import { runnerAccess, runnerIdentity } from "./protocol.ts";
import { removeRunners } from "./remove-runner.ts";
import { identifiedAs } from "./runners.ts";

export const disconnectRunner = defineOperation({
  name: "disconnect_runner",
  description: "For a runner: says that it is exiting.",
  access: runnerAccess,
  input: runnerIdentity,
  output: z.object({}),
  async handler({ broker, principal }, identity) {
    await withBoard(broker.db, principal.workspaceId, (tx) =>
      removeRunners(broker, tx, identifiedAs(principal, identity), "Its runner exited."),
    );
    return {};
  },
});
