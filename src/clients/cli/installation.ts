import { join } from "node:path";
import { packageRoot } from "../../core/package-root.ts";

/** It is also the plugin's marketplace. */
export { packageRoot };

export const programPath = join(packageRoot, "dist", "main.js");
