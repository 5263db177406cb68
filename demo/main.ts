import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import open from "open";
import { runRunner } from "../src/clients/runner/index.ts";
import { createClient } from "../src/clients/sdk/index.ts";
import { stopRequested } from "../src/commands/signals.ts";
import { readConfig } from "../src/core/config.ts";
import { StartupError } from "../src/core/errors.ts";
import { isRoot } from "../src/db/private-cluster/account.ts";
import { openPrivateCluster } from "../src/db/private-cluster/index.ts";
import { newSecret } from "../src/features/auth/tokens.ts";
import { startServer } from "../src/server.ts";
import { startCrew } from "./crew.ts";

const { port, fast } = new Command("npm run demo --")
  .description("Scripted agents carry a job through a throwaway broker. No model is called.")
  .option("--port <number>", "where to listen; any free port by default", "0")
  .option("--fast", "without the pauses that make it possible to follow")
  .parse()
  .opts<{ port: string; fast?: boolean }>();

const beatMs = fast ? 100 : 4000;
const stop = stopRequested();
const stopping = new AbortController();
const { signal } = stopping;
const cleanUps: (() => unknown)[] = [];

function temporaryFolder() {
  // Root's own temporary folder may be closed to the account that runs Postgres.
  const folder = mkdtempSync(join(isRoot() ? "/tmp" : tmpdir(), "broker-demo-"));
  cleanUps.push(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A real runner, whose one profile is a program that waits and then prints a line. */
function startRunner(login: { url: string; token: string }) {
  const folder = temporaryFolder();
  const review = `setTimeout(console.log, ${beatMs * 3}, "A script read nothing, and so found nothing to change.")`;
  const reviewer = {
    description: "Pretends to review. It calls no model, so it costs nothing.",
    client: "command",
    command: [process.execPath, "-e", review],
    role: "reviewer",
    working_directory: folder,
    max_instances: 3,
    allow: "all",
  };
  const profilesPath = join(folder, "profiles.yml");
  writeFileSync(profilesPath, JSON.stringify({ profiles: { "scripted-reviewer": reviewer } }));
  const ended = runRunner({ login, profilesPath, stateRoot: folder, env: {}, log: () => {}, signal });
  cleanUps.push(() => ended.catch(() => {}));
  return ended;
}

try {
  // No setting is read from the environment, so the demo cannot touch a real broker or its database.
  const config = readConfig({ PORT: port, BROKER_ADMIN_TOKEN: newSecret(), BROKER_LOG_LEVEL: "error" });
  const cluster = await openPrivateCluster(temporaryFolder());
  cleanUps.push(cluster.close);
  const { url, stop: stopServer } = await startServer({ ...config, databaseUrl: cluster.url });
  cleanUps.push(stopServer);

  const { token } = await createClient({ url, token: config.adminToken }).call("create_workspace", { name: "demo" });
  const visitor = createClient({ url, token });
  const login = { url, token: (await visitor.call("create_token", { user: "scripts", label: "The demo" })).token };
  const { user } = await visitor.call("whoami", {});
  const link = await visitor.call("create_sign_in_link", {});
  const { finished, serving } = await startCrew({ ...login, visitor: `user:${user}`, beatMs, signal });
  console.log(`Four scripted agents are at work in a throwaway workspace. Watch and steer them at:

  ${link.url}

That link works once. After that, sign in at ${url} with ${token}
Ctrl-C stops the demo and deletes its data.`);
  // Without a browser, the printed link serves.
  if (process.stdout.isTTY) (await open(link.url)).on("error", () => {});

  const announced = finished.then(() =>
    console.log("The job is done. The agents stay, and take the tasks you create."),
  );
  await Promise.race([stop, Promise.all([announced, serving, startRunner(login)])]);
} catch (error) {
  console.error(error instanceof StartupError ? error.message : `The demo has stopped. ${error}`);
  process.exitCode = 1;
} finally {
  stopping.abort();
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
}
