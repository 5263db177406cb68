import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { StartupError } from "../../../core/errors.ts";
import { packageRoot } from "../../../core/package-root.ts";
import { type Common, show } from "../terminal.ts";
import { git } from "./git.ts";

// Git runs hooks with a shell of its own on every system, Windows included, so one line of it is the portable form.

const MARK = "# agent-broker guard";
const SHELL_SCRIPT = /^#!.*\b(ba|da|z|k)?sh\b.*\n/;

const quote = (path: string) => `'${path.replaceAll("'", "'\\''")}'`;

/** It names Node and this program in full, as an editor's git often has neither on its PATH. */
function guardLine() {
  const [node, program] = [process.execPath, resolve(packageRoot, "dist", "main.js")].map(quote);
  const gone = `echo 'agent-broker has moved, so reservations were not checked. Run: agent-broker guard install' >&2`;
  const line = `if [ -x ${node} ] && [ -f ${program} ]; then ${node} ${program} guard check || exit 1; else ${gone}; fi ${MARK}\n`;
  return Buffer.from(line).toString("latin1");
}

/** Hooks are read and written as Latin-1, which keeps every byte. */
function addGuard(hook: string): string | undefined {
  const write = (text: string) => writeFileSync(hook, text, { encoding: "latin1", mode: 0o755 });
  const found = lstatSync(hook, { throwIfNoEntry: false });
  if (!found) return void write(`#!/bin/sh\n${guardLine()}`);

  // A shell script keeps its name, by which hook managers know which hook they are.
  const runs = found.isFile() && (process.platform === "win32" || found.mode & 0o100);
  const text = runs ? readFileSync(hook, "latin1") : "";
  if (SHELL_SCRIPT.test(text)) {
    const [first = "", ...rest] = text.split(/(?<=\n)/).filter((line) => !line.trimEnd().endsWith(MARK));
    return void write([first, guardLine(), ...rest].join(""));
  }

  // Anything else is another language, a link to a file that is not ours to change, or switched off. It moves to a
  // folder beside this one, where its name stays the same.
  const kept = resolve(dirname(hook), "..", "hooks-kept", "pre-commit");
  if (existsSync(kept)) throw new StartupError(`Both ${hook} and ${kept} exist. Remove the one you no longer use.`);
  mkdirSync(dirname(kept), { recursive: true });
  if (found.isSymbolicLink()) {
    symlinkSync(relative(dirname(kept), resolve(dirname(hook), readlinkSync(hook))), kept);
    unlinkSync(hook);
  } else renameSync(hook, kept);
  write(
    `#!/bin/sh\n${guardLine()}kept="$(dirname "$0")/../hooks-kept/pre-commit"\n[ ! -x "$kept" ] || exec "$kept" "$@"\n`,
  );
  return kept;
}

export async function install(options: Common) {
  const folder = resolve(git("rev-parse", "--git-path", "hooks"));
  const linked = lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink();
  if (linked || folder !== resolve(git("rev-parse", "--git-common-dir"), "hooks")) {
    throw new StartupError(
      `This repository's hooks are in ${folder}, which other people or repositories may share, so nothing was changed. ` +
        "Add this line to its pre-commit hook (with Husky, .husky/pre-commit):\n\n  agent-broker guard check || exit 1",
    );
  }
  mkdirSync(folder, { recursive: true });
  const hook = resolve(folder, "pre-commit");
  const kept = addGuard(hook);
  await show(options, { hook, kept }, () => {
    const moved = kept ? `\nThe hook that was there is now ${kept}, and runs after it.` : "";
    return `${hook} now stops commits of files that another user's agent has reserved.${moved}`;
  });
}
