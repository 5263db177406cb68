import { limits } from "../../../core/limits.ts";
import { repoOf } from "../../checkout.ts";
import type { Result } from "../../sdk/index.ts";
import { localTime } from "../format.ts";
import { clientFor } from "../session.ts";
import { type Common, explain, oneLine, remark, show } from "../terminal.ts";
import { git, tryGit } from "./git.ts";

type Reservation = Result<"list_reservations">["reservations"][number];

/** A commit should not hang on a broker that is away. */
const PATIENCE_MS = 5000;
const LONGEST_PATH = 500;
const FILES_NAMED = 10;

/** Both names of a renamed file count. What a merge brings in unchanged is somebody else's work, and does not. */
function stagedFiles() {
  const differing = (...commit: string[]) =>
    git("diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z", ...commit, "--")
      .split("\0")
      .filter(Boolean);
  const merged = tryGit("rev-parse", "--quiet", "--verify", "MERGE_HEAD");
  const ours = merged && new Set(differing(merged));
  return differing()
    .filter((file) => !ours || ours.has(file))
    .map((file) => file.normalize("NFC"));
}

async function reservationsOn(files: string[]) {
  const repo = await repoOf(".", PATIENCE_MS);
  const found = new Map<string, Reservation>();
  for (let start = 0; start < files.length; start += limits.list) {
    // No reservation is longer than that, so the start of a longer path finds every folder above it.
    const paths = files.slice(start, start + limits.list).map((file) => file.slice(0, LONGEST_PATH));
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const { reservations } = await clientFor({}).call("list_reservations", { paths, repo, except: "user" }, { signal });
    for (const reservation of reservations) found.set(`${reservation.holder} ${reservation.path}`, reservation);
  }
  return [...found.values()];
}

function describe({ path, holder, owner, reason, expires_at }: Reservation, staged: string[]) {
  const files = staged.filter(
    (file) => path === "." || `${file}/`.startsWith(`${path}/`) || path.startsWith(`${file}/`),
  );
  const named = files.slice(0, FILES_NAMED).map((file) => `    ${oneLine(file)}`);
  if (files.length > FILES_NAMED) named.push(`    and ${files.length - FILES_NAMED} more`);
  const why = reason ? `: ${oneLine(reason)}` : "";
  return [`${holder} (${owner}) has reserved ${oneLine(path)} until ${localTime(expires_at)}${why}`, ...named].join(
    "\n",
  );
}

export async function check(options: Common) {
  const staged = stagedFiles();
  let reservations: Reservation[];
  try {
    reservations = await reservationsOn(staged);
  } catch (error) {
    const why = explain(error) ?? (error as Error).message;
    remark(`agent-broker: reservations were not checked, and the commit goes ahead. ${why}`);
    if (options.json) await show(options, { checked: false, reservations: [] }, String);
    return;
  }

  if (options.json) await show(options, { checked: true, reservations }, String);
  if (reservations.length === 0) return;
  process.exitCode = 1;
  if (options.json) return;
  for (const reservation of reservations) remark(describe(reservation, staged));
  remark('Agree the change with them, or commit anyway with "git commit --no-verify".');
}
