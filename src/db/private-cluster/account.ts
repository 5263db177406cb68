import { statSync } from "node:fs";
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

/** Runs a program as the account, away from this process's secrets and from any PG* variable that would redirect it. */
export function runAs(account: Account, program: string, args: string[], clusterDir?: string) {
  return execa(program, args, {
    ...account,
    cwd: clusterDir ?? "/",
    // The folder travels in PGDATA because pg_ctl would pass a -D argument through a shell.
    env: { PATH: "/usr/bin:/bin", LC_ALL: "C", LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, PGDATA: clusterDir },
    extendEnv: false,
    stdin: "ignore",
    reject: false,
  });
}
