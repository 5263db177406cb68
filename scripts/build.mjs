import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const node = { platform: "node", target: "node20" };

const { dependencies } = JSON.parse(await readFile(new URL("../package.json", import.meta.url), "utf8"));

/** What every client command needs. */
const inlined = ["commander", "env-paths", "eventsource-parser"];

const commandsApart = {
  name: "commands apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/commands\// }, ({ path }) => ({ path: `./${basename(path, ".ts")}.js`, external: true })),
};

/** Importing node:process, as env-paths does, runs all its getters: that opens stdin and loads half of Node. */
const globalProcess = {
  name: "global process",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:process$/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "global" } : undefined,
    );
    onLoad({ filter: /./, namespace: "global" }, () => ({ contents: "export default globalThis.process" }));
  },
};

/** One entry for each thing that is built. Each is a set of esbuild options, over the shared ones below. */
const bundles = [
  // The bin, with the client commands. It is one file, because finding and linking many takes longer than a call does.
  {
    ...node,
    entryPoints: ["src/main.ts"],
    outdir: "dist",
    external: Object.keys(dependencies).filter((name) => !inlined.includes(name)),
    plugins: [commandsApart, globalProcess],
    // Commander is CommonJS, and asks for Node's modules with `require`.
    banner: {
      js: 'import * as nodeModule from "node:module"; const require = nodeModule.createRequire(import.meta.url);',
    },
  },
  // The commands that run a server, a runner or a database, which the bin loads when one is asked for.
  { ...node, entryPoints: ["src/commands/*.ts"], outdir: "dist", packages: "external", splitting: true },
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
