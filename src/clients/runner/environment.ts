const BROKER_SECRETS = /^(BROKER_|DATABASE_|PG)/i;

// Claude Code sets these for the programs it starts, and a runner may be one. Its other variables choose a provider
// or hold a login, which the child needs.
const WINDOW_TIES =
  /^(CLAUDECODE$|CLAUDE_(PID|EFFORT|ENV_FILE|PROJECT_DIR|JOB_DIR)$|CLAUDE_(PLUGIN|SESSION|BG)_|CLAUDE_CODE_(.*SESSION|MESSAGING_|ENTRYPOINT|EXECPATH|SSE_PORT|TASK_LIST_ID|TEAM_|AGENT_)|CODEX_THREAD_ID$|GEMINI_CLI_IDE_)/i;

/** The runner's own environment without what would give a child its token, its database or its window. */
export function inheritedEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => !BROKER_SECRETS.test(name) && !WINDOW_TIES.test(name)),
  );
}
