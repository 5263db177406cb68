import { z } from "zod";
import { defineOperation } from "../operation.ts";
import { instancesOf, liveRuns } from "./records.ts";
import { connectedRunners, offersTo, type Runner } from "./runners.ts";

const NO_RUNNER =
  "No runner offers you a profile. Put profiles in ~/.claude/mcp-broker/profiles.yml (see profiles.example.yml) and start: agent-broker runner";

/** What stands between one of the caller's own runners and its profiles. */
export function runnerTrouble({ name, profiles, profilesPath, profilesError }: Runner): string | undefined {
  if (profilesError) return `Runner ${name} cannot read ${profilesPath}: ${profilesError}.`;
  if (profiles.length === 0)
    return `Runner ${name} is idle. Put profiles in ${profilesPath} (see profiles.example.yml).`;
}

export const listProfiles = defineOperation({
  name: "list_profiles",
  description: "List the kinds of agent you can start with spawn_agent, and the runners (machines) that offer them.",
  tool: { readOnly: true },
  access: { scope: "read", agent: "optional", pinned: true },
  input: z.object({}),
  output: z.object({
    profiles: z.array(
      z.object({
        name: z.string(),
        runner: z.string(),
        owner: z.string(),
        model: z.string().optional(),
        description: z.string().optional(),
        is_running: z.boolean(),
        on_demand: z.literal(true).optional(),
        directories: z.array(z.string()).optional(),
        error: z.string().optional(),
      }),
    ),
    hint: z.string().optional(),
  }),
  async handler({ broker, principal: { workspaceId, userId, userName } }) {
    const [connected, live] = await Promise.all([
      connectedRunners(broker.db, workspaceId, broker.clock.now()),
      liveRuns(broker.db, workspaceId),
    ]);
    const profiles = offersTo(userName, connected).map(({ runner, offer }) => ({
      name: offer.name,
      runner: runner.name,
      owner: runner.owner,
      model: offer.model,
      description: offer.description,
      is_running: instancesOf(live, runner.id, offer.name).length > 0,
      on_demand: offer.on_demand || undefined,
      directories: offer.directories,
      error: offer.error ?? offer.unplaced,
    }));
    const troubles = connected.flatMap((runner) => (runner.userId === userId && runnerTrouble(runner)) || []);
    return { profiles, hint: troubles.slice(0, 5).join(" ") || (profiles.length === 0 ? NO_RUNNER : undefined) };
  },
});
