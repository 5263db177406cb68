import { readFileSync } from "node:fs";
import { runHook } from "./run-hook.ts";

/** The plugin's one program: a hook, the doorbell, or a command that a skill runs. Returns what to print. */
async function main([command, ...args]: string[]) {
  // A spawned agent has an identity and a token of its own, and must not pick up its user's.
  if (process.env.BROKER_RUN_ID) return "";
  if (command !== "hook" && command !== "doorbell") return (await import("./commands.ts")).runCommand(command, args);

  const input = JSON.parse(readFileSync(0, "utf8"));
  if (command === "hook") return JSON.stringify(await runHook(input));
  await (await import("./doorbell.ts")).runDoorbell(input);
  return "";
}

main(process.argv.slice(2)).then((output) => {
  // A hook's answer can be larger than a pipe holds. Leaving at once afterwards cuts short any request still open.
  process.stdout.write(output, () => process.exit());
});
