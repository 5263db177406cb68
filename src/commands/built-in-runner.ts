import { runUntil } from "../clients/runner/command.ts";
import { StartupError } from "../core/errors.ts";
import { signLocalToken } from "../features/auth/bootstrap.ts";
import type { RunningServer } from "../server.ts";

/**
 * The runner of `serve --runner`. It is a client like any other, and its failure leaves the server running. Resolves
 * once it is connected; `ended` resolves when it has stopped its children.
 */
export async function startBuiltInRunner({ url, broker }: RunningServer, brokerId: string, stop: Promise<void>) {
  const login = { url, token: await signLocalToken(broker, "serve --runner") };
  let onConnected = () => {};
  const connected = new Promise<void>((resolve) => {
    onConnected = resolve;
  });
  const ended = runUntil(stop, { login, brokerId, onConnected }).catch((error) =>
    console.error(error instanceof StartupError ? error.message : `The runner has stopped. ${error}`),
  );
  await Promise.race([connected, ended]);
  return { ended };
}
