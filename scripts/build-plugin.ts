import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { prompts } from "../src/features/index.ts";

const root = fileURLToPath(new URL("..", import.meta.url));

async function bundle() {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: ["src/clients/hooks/main.ts"],
    bundle: true,
    write: false,
    platform: "node",
    target: "node20",
    // Node starts a CommonJS file faster, as long as nothing in it makes the module loader start too.
    format: "cjs",
    supported: { "dynamic-import": false },
    banner: { js: "// Generated from src/clients/hooks by `npm run build:plugin`." },
  });
  return outputFiles.map((file) => file.text).join("");
}

function coordinatorSkill() {
  const roles = prompts.map(({ name }) => name);
  return `---
description: Take a role in a team of agents that plans, builds and accepts work through the broker.
argument-hint: ${roles.join("|")}
disable-model-invocation: true
---

The user wrote: $ARGUMENTS

The first word names your role, and any rest is what to work on. Follow that role's section below and no other. If it
names none of them, ask which one is meant.

${prompts.map(({ name, text }) => `## ${name}\n\n${text.trim()}\n`).join("\n")}`;
}

/** Claude Code installs a plugin by copying its folder, so these files are committed. */
export const generatedFiles = async () => ({
  "plugin/dist/broker.cjs": await bundle(),
  "plugin/dist/profiles.example.yml": await readFile(join(root, "profiles.example.yml"), "utf8"),
  "plugin/skills/coordinator/SKILL.md": coordinatorSkill(),
});

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [path, text] of Object.entries(await generatedFiles())) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
}
