#!/usr/bin/env node
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addClientCommands } from "./clients/cli/commands.ts";

// Every action imports its code when it runs. A static import here would slow down every other command.
// There is no -V, which would swallow a message that starts with it.
const program = new Command("agent-broker").description(manifest.description).version(manifest.version, "--version");

addClientCommands(program);

program
  .commandsGroup("Run:")
  .helpCommand(true)
  .command("serve")
  .description("run the broker, on a private Postgres or on DATABASE_URL")
  .option("--runner", "also start agents from this machine's profiles")
  .action(async (options) => (await import("./commands/serve.ts")).serve(options));

program
  .command("runner")
  .description("start agents on this machine, as its profiles allow")
  .action(async () => (await import("./commands/runner.ts")).runner());

program
  .command("admin-token")
  .description("print a new admin token, straight from the database")
  .action(async () => (await import("./commands/admin-token.ts")).adminToken(program.opts()));

program
  .command("backup <file>")
  .description("write the whole database to a file, also while the broker runs")
  .action(async (file) => (await import("./commands/backup.ts")).backup(file, program.opts()));

program
  .command("restore <file>")
  .description("fill an empty database from a backup")
  .action(async (file) => (await import("./commands/restore.ts")).restore(file, program.opts()));

try {
  await program.parseAsync();
} catch (error) {
  // By name, as the commands above are bundled apart, with a copy of the class.
  console.error(error instanceof Error && error.name === "StartupError" ? error.message : error);
  process.exit(1);
}
