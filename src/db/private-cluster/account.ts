import { statSync } from "node:fs";
import { open } from "node:fs/promises";
import { execa } from "execa";
import { StartupError } from "../../core/errors.ts";

/** Whom Postgres runs as. Empty means this process's own user. */
export type Account = { uid?: number; gid?: number };

export const isRoot = () => process.getuid?.() === 0;

/** Postgres refuses to run as root, so root runs it as the owner of the existing data, or as an account with no rights. */
export async function chooseAccount(clusterDir: string): Promise<Account> {
  if (!isRoot()) return {};
  const existing = statSync(clusterDir, { throwIfNoEntry: false });
  if (existing && existing.uid !== 0) return { uid: existing.uid, gid: existing.gid };
  for (const name of ["postgres", "nobody"]) {
    const [uid, gid] = await Promise.all(["-u", "-g"].map((flag) => execa("id", [flag, name], { reject: false })));
    if (uid?.exitCode === 0) return { uid: Number(uid.stdout), gid: Number(gid?.stdout) };
  }
  throw new StartupError(
    'Postgres does not run as root, and this machine has no "postgres" or "nobody" account. ' +
      "Start as another user, or set DATABASE_URL.",
  );
}

/** Keeps Postgres away from this process's secrets, and from any PG* variable that would redirect it. */
const cleanEnv = () => ({ PATH: "/usr/bin:/bin", LC_ALL: "C", LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH });

/** Runs one of Postgres's programs as the account, on the cluster in `dir` if one is given. */
export async function runAs(account: Account, program: string, args: string[], dir?: string) {
  // The account may be shut out of a folder above the data, such as root's home. On Linux it is handed the data's
  // folder already open, so that nothing else has to be opened up for it.
  const handle = dir && account.uid !== undefined && process.platform === "linux" ? await open(dir) : undefined;
  return execa(program, args, {
    ...account,
    cwd: handle ? "/" : (dir ?? "/"),
    // The folder travels in PGDATA because pg_ctl would pass a -D argument through a shell.
    env: { ...cleanEnv(), PGDATA: handle ? "/proc/self/fd/3" : dir },
    extendEnv: false,
    // execa's types admit only small descriptor numbers.
    stdio: ["ignore", "pipe", "pipe", (handle?.fd as 3 | undefined) ?? "ignore"],
    reject: false,
  }).finally(() => handle?.close());
}
