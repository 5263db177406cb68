import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const node = { platform: "node", target: "node20" };

/** One entry for each thing that is built. Each is a set of esbuild options, over the shared ones below. */
const bundles = [
  // The bin. Each dynamic import becomes a file of its own, so a command loads only its own code.
  { ...node, entryPoints: ["src/main.ts"], outdir: "dist", packages: "external", splitting: true },
  // The typed client that the package exports, for Node and browsers alike.
  { platform: "neutral", entryPoints: ["src/clients/sdk/index.ts"], outdir: "dist/client", packages: "external" },
  // The dashboard.
  {
    entryPoints: ["index.html", "icon.svg", "main.tsx", "styles/main.css"].map((file) => `src/clients/web/${file}`),
    outdir: "dist/web",
    entryNames: "[name]",
    loader: { ".html": "copy", ".svg": "copy" },
    minify: true,
  },
];

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const shared = { absWorkingDir: process.cwd(), bundle: true, format: "esm", write: false, logLevel: "warning" };
const results = await Promise.all(bundles.map((bundle) => build({ ...shared, ...bundle })));
const files = results.flatMap((result) => result.outputFiles);

// Only what changed is touched, so a build neither disturbs a running broker nor needs to own an up-to-date checkout.
for (const { path, contents, text } of files) {
  if ((await readFile(path).catch(() => undefined))?.equals(contents)) continue;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, contents, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
}
for (const name of await readdir("dist")) {
  const path = resolve("dist", name);
  if (name.endsWith(".js") && !files.some((file) => file.path === path)) await rm(path, { force: true });
}
