import { existsSync, readFileSync } from "node:fs";

export const readIfPresent = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
