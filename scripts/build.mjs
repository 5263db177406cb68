import { chmod, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const node = { platform: "node", target: "node20" };

/** One entry for each thing that is built. Each is a set of esbuild options, over the shared ones below. */
const bundles = [
  // The bin. Each dynamic import becomes a file of its own, so a command loads only its own code.
  { ...node, entryPoints: ["src/main.ts"], outdir: "dist", packages: "external", splitting: true },
];

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const shared = { absWorkingDir: process.cwd(), bundle: true, format: "esm", metafile: true, logLevel: "warning" };
const results = await Promise.all(bundles.map((bundle) => build({ ...shared, ...bundle })));
await chmod("dist/main.js", 0o755);

// Old chunks go afterwards, one by one: emptying dist first would break a program that is running from it.
const written = new Set(results.flatMap(({ metafile }) => Object.keys(metafile.outputs).map((path) => join(path))));
for (const name of await readdir("dist")) {
  if (name.endsWith(".js") && !written.has(join("dist", name))) await rm(join("dist", name), { force: true });
}
