import { requireLogin } from "../clients/login.ts";
import { runUntil } from "../clients/runner/command.ts";
import { stopRequested } from "./signals.ts";

/** Starts agents from this machine's profiles until a signal asks it to stop. */
export const runner = () => runUntil(stopRequested(), { login: requireLogin(), folder: process.cwd() });
