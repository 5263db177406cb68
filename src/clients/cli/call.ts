import { StartupError } from "../../core/errors.ts";
import type { OperationName } from "../sdk/index.ts";
import { readStdin } from "./input.ts";
import { actingClient, clientFor } from "./session.ts";
import { type Common, show } from "./terminal.ts";

function parseArguments(text: string) {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch (error) {
    const cause = (error as Error).message;
    throw new StartupError(`The arguments are not JSON (${cause}). If the shell eats quotes, give - and pipe them in.`);
  }
}

export async function call(operation: string, json: string | undefined, options: Common) {
  if (!/^\w+$/.test(operation)) throw new StartupError("Name an operation first, such as list_peers.");
  // A person cannot register, but may well register an agent.
  const client = operation === "register" ? clientFor(options) : actingClient(options);
  const result = await client.call(
    operation as OperationName,
    parseArguments(json === "-" ? await readStdin() : (json ?? "")),
  );
  await show(options, result, () => JSON.stringify(result, null, 2));
}
