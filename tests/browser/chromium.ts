import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** The machine's own Chromium, as Playwright downloads none here. */
export function launchChromium() {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const executablePath = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error("No chromium is on PATH. Install it, as with: apt-get install chromium");
  return chromium.launch({ executablePath });
}
