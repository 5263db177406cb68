#!/usr/bin/env node
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { StartupError } from "./core/errors.ts";

// Every action imports its code when it runs. A static import here would slow down every other command.
const program = new Command("agent-broker").description(manifest.description).version(manifest.version);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof StartupError ? error.message : error);
  process.exit(1);
}
