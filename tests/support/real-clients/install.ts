import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

const packages = {
  claude: "@anthropic-ai/claude-code@2.1.358",
  codex: "@openai/codex@0.177.4",
  gemini: "@google/gemini-cli@0.72.0",
};

export type ClientName = keyof typeof packages;

const cache = join(tmpdir(), `agent-broker-clients-${userInfo().uid}`);

export const installClient = (name: ClientName) => installProgram(name, packages[name]);

/** Installs `package@version` from npm, once per machine, and returns the path of its program `name`. */
export async function installProgram(name: string, spec: string) {
  const folder = join(cache, `${name}-${spec.split("@").at(-1)}`);
  const program = join(folder, "node_modules", ".bin", name);
  if (existsSync(program)) return program;

  // The folder appears whole or not at all, so of two runs that install at once, the slower uses the other's copy.
  await mkdir(cache, { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${folder}-draft-`);
  try {
    await execa("npm", ["install", "--prefix", draft, "--no-audit", "--no-fund", spec], { cwd: draft });
    await rename(draft, folder);
  } catch (error) {
    if (!existsSync(program)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return program;
}
