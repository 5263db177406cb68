# Profiles say which agents may be started on this machine, where, and by whom.
# Copy this file to ~/.claude/mcp-broker/profiles.yml (or point BROKER_PROFILES_PATH at it) and start
# `agent-broker runner`. Edits apply at once. docs/spawning.md describes every field.
#
# Only the runner's own user can see or start these. To share one, give it `allow` and a folder to work in:
#
#     allow: [alice, bob]          # they get whatever the profile's tools can do, under your account
#     directories: [~/code/shop]   # the only folders that a caller may name

profiles:
  reviewer:
    description: Reviews code and reports problems. Changes nothing.
    model: sonnet
    # The broker's own tools are always available. Beyond those, the agent has only the tools listed here.
    allowed_tools: [Read, Grep, Glob]
    max_budget_usd: 2
    max_instances: 3
    additional_instructions: |
      Review the code you are pointed to. Look for wrong behaviour first, then for missing tests.
      Report each finding with its file, line and a suggested fix, the most serious first.

  tester:
    description: Runs the tests and explains each failure.
    model: sonnet
    # Name your project's own test command here.
    allowed_tools: [Read, Grep, Glob, "Bash(npm test *)"]
    max_budget_usd: 2
    timeout_seconds: 1800
    additional_instructions: |
      Run the tests you are asked to. For each failure, give the test, the cause and the smallest fix.

  security-auditor:
    description: Looks for vulnerabilities. Changes nothing.
    model: opus
    allowed_tools: [Read, Grep, Glob]
    max_budget_usd: 5
    # To keep it on call, started by a direct message or an assigned task, add:
    #   on_demand: true
    #   daily_budget_usd: 15
    #   working_directory: ~/code/shop
    additional_instructions: |
      Follow untrusted input from where it enters to where it is used, and check authorisation and the
      handling of secrets. Report only what you can show in the code, with its impact and a fix.

  docs-writer:
    description: Brings the documentation up to date, on a branch of its own.
    model: sonnet
    allowed_tools: [Read, Grep, Glob, "Edit(./**)", "Write(./**)", "Bash(git add *)", "Bash(git commit *)"]
    max_budget_usd: 3
    # Each run gets its own git worktree, so your working copy is left alone.
    worktree: true
    additional_instructions: |
      Check each statement against the code before you write it. Commit your work when you are done.
