export { connectRunner } from "./connect-runner.ts";
export { disconnectRunner } from "./disconnect-runner.ts";
export { listProfiles } from "./list-profiles.ts";
export { listRuns } from "./list-runs.ts";
export { pollRunner } from "./poll-runner.ts";
export { reportRun } from "./report-run.ts";
export { spawnAgent } from "./spawn-agent.ts";
export { stopAgent } from "./stop-agent.ts";
