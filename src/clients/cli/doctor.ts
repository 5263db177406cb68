import { StartupError } from "../../core/errors.ts";
import { version } from "../../core/version.ts";
import { type Login, requireLogin } from "../login.ts";
import { plural } from "../plural.ts";
import { checkPlugin } from "./connect/claude.ts";
import { clientFor } from "./session.ts";
import { table } from "./table.ts";
import { type Common, explain, show } from "./terminal.ts";

/** `note` is for what not everyone needs. Only `failed` makes the command fail. */
export interface Finding {
  state: "ok" | "note" | "failed";
  detail: string;
}

const PATIENCE_MS = 10_000;

async function probe(url: string): Promise<{ ok?: boolean; version?: string; database?: boolean; listener?: boolean }> {
  const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS), redirect: "manual" });
  const moved = response.headers.get("location");
  if (moved) throw new Error(`it redirects to ${moved}`);
  return (await response.json().catch(() => null)) ?? {};
}

async function checkUrl({ url }: Login): Promise<Finding> {
  const health = await probe(`${url}/healthz`).catch((error) => {
    const why = error.cause?.code ?? error.cause?.message ?? error.message;
    throw new StartupError(
      `No broker answers at ${url} (${why}). Start it with "agent-broker serve", or correct the address with "agent-broker login URL".`,
    );
  });
  if (!health.version)
    throw new StartupError(`${url} is not a broker. Correct the address with "agent-broker login URL".`);
  if (health.version === version) return { state: "ok", detail: url };
  return { state: "note", detail: `${url} runs ${health.version}, and this program is ${version}. Update the older.` };
}

async function checkToken(login: Login): Promise<Finding> {
  const { user, scope, workspace } = await clientFor({}, login).call("whoami", {});
  return { state: "ok", detail: `${user} (${scope} token) in workspace ${workspace}` };
}

async function checkPush(login: Login): Promise<Finding> {
  if ((await probe(`${login.url}/readyz`).catch(() => undefined))?.listener === false) {
    throw new StartupError(
      "The broker cannot listen to Postgres. Behind a pooler, set DATABASE_DIRECT_URL on the broker.",
    );
  }
  for await (const _first of clientFor({}, login).events({ signal: AbortSignal.timeout(PATIENCE_MS) })) {
    return { state: "ok", detail: "the event stream arrives" };
  }
  throw new StartupError(
    "The event stream does not arrive. Turn off response buffering in the proxy before the broker.",
  );
}

async function checkRunner(login: Login): Promise<Finding> {
  const { profiles, hint } = await clientFor({}, login).call("list_profiles", {});
  const broken = profiles.flatMap(({ name, runner, error }) => (error ? `Profile ${name} on ${runner}: ${error}` : []));
  if (hint || broken.length > 0) return { state: "note", detail: [hint, ...broken].join(" ").trim() };
  const runners = new Set(profiles.map(({ runner }) => runner));
  return { state: "ok", detail: `${plural(profiles.length, "profile")} on ${[...runners].join(", ")}` };
}

export async function doctor(options: Common) {
  async function run(name: string, check: (login: Login) => Promise<Finding>) {
    try {
      return { name, ...(await check(requireLogin())) };
    } catch (error) {
      return { name, state: "failed", detail: explain(error) ?? String(error) };
    }
  }

  // Without the first two, the others could only repeat their failure.
  const checks = [await run("url", checkUrl)];
  const healthy = () => checks.every(({ state }) => state !== "failed");
  if (healthy()) checks.push(await run("token", checkToken));
  if (healthy())
    checks.push(
      ...(await Promise.all([run("push", checkPush), run("plugin", checkPlugin), run("runner", checkRunner)])),
    );

  await show(options, { ok: healthy(), checks }, () =>
    table(checks, { check: ({ name }) => name, state: ({ state }) => state, detail: ({ detail }) => detail }),
  );
  if (!healthy()) process.exitCode = 1;
}
