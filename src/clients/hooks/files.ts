import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readIfPresent } from "../read-if-present.ts";
import { windowPid } from "./hook.ts";

const dataFolder = process.env.CLAUDE_PLUGIN_DATA ?? "";

/** Skills get none of the plugin's settings, so the start hook saves the login here for them. */
export const loginFile = (folder = dataFolder) => join(folder, "login.json");

/** One value that the short-lived hooks of a window share. */
function windowNote(name: string) {
  const path = join(dataFolder, "windows", `${windowPid}.${name}`);
  return {
    read: () => readIfPresent(path),
    write(value: string) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, value);
    },
    clear: () => existsSync(path) && rmSync(path, { force: true }),
  };
}

/** The process id of the window's doorbell. Any other doorbell of this window has been replaced, and ends. */
export const currentDoorbell = windowNote("doorbell");

export const isCurrentDoorbell = () => currentDoorbell.read() === String(process.pid);

/** The kind of failure that the person has already been told of. */
export const knownFailure = windowNote("failure");

/** Present while the start hook's briefing has not reached the model. */
export const briefingOwed = windowNote("briefing");

export function forgetWindow() {
  for (const note of [currentDoorbell, knownFailure, briefingOwed]) note.clear();
}
