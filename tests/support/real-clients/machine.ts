import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { type Options as ExecaOptions, execa } from "execa";
import { type ClientName, installClient } from "./install.ts";

type Options = Pick<ExecaOptions, "cwd" | "env" | "input" | "reject" | "timeout" | "all">;

const apiKey = "made-up-key-for-the-scripted-model";

/** For each client: the variables and files that point it at the scripted model and skip its first-run questions. */
const setups = {
  claude: (home: string, folder: string, modelUrl: string) => ({
    env: {
      CLAUDE_CONFIG_DIR: join(home, ".claude"),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      ANTHROPIC_API_KEY: apiKey,
      ANTHROPIC_BASE_URL: modelUrl,
    },
    files: {
      ".claude/.claude.json": JSON.stringify({
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [apiKey.slice(-20)], rejected: [] },
        projects: { [folder]: { hasTrustDialogAccepted: true } },
      }),
    },
  }),
  codex: (home: string, _folder: string, modelUrl: string) => ({
    env: { CODEX_HOME: join(home, ".codex") },
    files: {
      ".codex/config.toml": [
        'model = "scripted"',
        'model_provider = "scripted"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "features.plugins = false",
        `model_providers.scripted = { name = "scripted", base_url = "${modelUrl}/v1", wire_api = "responses" }`,
        "",
      ].join("\n"),
    },
  }),
  gemini: (_home: string, _folder: string, modelUrl: string) => ({
    env: { GEMINI_API_KEY: apiKey, GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        model: { name: "gemini-2.5-flash" },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    },
  }),
};

/**
 * One person's computer: a scratch home, a project folder, and a real client on the PATH that talks to the scripted
 * model. `env` is the whole environment of anything run on it, so nothing of the real user's is inherited.
 */
export async function createMachine(client: ClientName, modelUrl: string, { project = "shop" } = {}) {
  const program = await installClient(client);
  const home = await realpath(await mkdtemp(join(tmpdir(), "machine-")));
  const folder = join(home, project);
  const setup = setups[client](home, folder, modelUrl);
  const PATH = [dirname(program), dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin"].join(delimiter);
  const env = { PATH, HOME: home, LANG: "C.UTF-8", ...setup.env };

  await mkdir(folder);
  for (const [path, text] of Object.entries(setup.files)) {
    await mkdir(dirname(join(home, path)), { recursive: true });
    await writeFile(join(home, path), text);
  }

  const cleanups: (() => unknown)[] = [];
  return {
    home,
    folder,
    env,
    cleanups,
    /** Runs a program in the project folder, such as `run("claude", ["-p"], { input: "hello" })`. */
    run: (file: string, args: string[], options: Options = {}) =>
      execa(file, args, {
        cwd: folder,
        input: "",
        timeout: 90_000,
        ...options,
        extendEnv: false,
        env: { ...env, ...options.env },
      }),
    async remove() {
      await Promise.all(cleanups.map((cleanup) => cleanup()));
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export type Machine = Awaited<ReturnType<typeof createMachine>>;
