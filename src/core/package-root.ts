import { createRequire } from "node:module";
import { dirname } from "node:path";

/** The folder of this package's package.json, in a checkout or installed. */
export const packageRoot = dirname(createRequire(import.meta.url).resolve("agent-broker/package.json"));
