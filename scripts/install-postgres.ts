// Runs before `npm start` and the tests, so that a fresh checkout needs no other step. Its argument names the
// variable that, when set, makes a local Postgres unnecessary.
import { spawnSync } from "node:child_process";
import { chooseAccount } from "../src/db/private-cluster/account.ts";
import { clusterDirIn, defaultDataDir, prepareDataDir } from "../src/db/private-cluster/folders.ts";
import { findPrograms, installCommand } from "../src/db/private-cluster/programs.ts";

const usesAnotherServer = process.env[process.argv[2] ?? "DATABASE_URL"]?.trim();
const command = installCommand();

if (!usesAnotherServer && command && !(await findPrograms(await chooseAccount(clusterDirIn(defaultDataDir()))))) {
  console.error(`No Postgres was found. Installing it with:\n\n  ${command}\n`);
  // When root installs it, another account runs it.
  process.umask(0o022);
  await prepareDataDir(defaultDataDir());
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const { status } = spawnSync(command, { shell: true, env, stdio: ["inherit", 2, 2] });
  if (status !== 0) {
    console.error(
      "\nThat failed. Install Postgres yourself, or see docs/running.md for using one that runs elsewhere.",
    );
    process.exitCode = 1;
  }
}
