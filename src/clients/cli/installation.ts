import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The folder of this package's package.json, in a checkout or installed. It is also the plugin's marketplace. */
export const packageRoot = dirname(createRequire(import.meta.url).resolve("agent-broker/package.json"));

export const programPath = join(packageRoot, "dist", "main.js");
