import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { bin, call, newUser, root, run, serve, whenServing } from "../process/program.ts";
import { isRoot, postgresRuns, scratchDir } from "../process/scratch.ts";

// The npm that runs these tests describes its own project in npm_* variables, which another npm must not inherit.
const npmEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("npm_")));
const npm = (cwd, ...args) =>
  execa("npm", [...args, "--no-audit", "--no-fund", "--prefer-offline"], { cwd, env: npmEnv, extendEnv: false });

/** A git repository of the files as they are now, with nothing installed or built. */
async function freshCheckout() {
  const dir = join(scratchDir(), "a checkout");
  const { stdout } = await execa("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: root,
  });
  for (const file of stdout.split("\0")) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(dir, file));
  }
  const git = (...args) =>
    execa("git", ["-c", "user.name=test", "-c", "user.email=test@localhost", ...args], { cwd: dir });
  await git("init");
  await git("add", ".");
  await git("commit", "--no-gpg-sign", "-m", "Snapshot");
  return dir;
}

async function expectServes(command, { env = newUser(), ...options } = {}) {
  const server = await whenServing(run(command, env, { cwd: "/", ...options }));
  expect(await call(server, "whoami")).toMatchObject({ user: "admin", scope: "agent" });
  expect(await (await fetch(`${server.url}/assets/main.js`)).text()).toContain("Connect your first agent");
  await server.stop();
  expect(postgresRuns(env.BROKER_DATA_DIR)).toBe(false);
  return server;
}

test("a checkout serves after npm ci && npm start, and never from a stale build", async () => {
  const cwd = await freshCheckout();
  await npm(cwd, "ci");
  const source = join(cwd, "src/commands/serve.ts");
  writeFileSync(source, `console.log("pulled since");\n${readFileSync(source, "utf8")}`);
  const { output } = await expectServes(["npm", "start"], { cwd });
  expect(output).toContain("pulled since");
});

test("the packed package serves, installed in a project or globally, as root or not", async () => {
  const checkout = await freshCheckout();
  await npm(checkout, "ci");
  const [project, prefix] = [scratchDir(), scratchDir()];
  const { stdout } = await npm(checkout, "pack", "--pack-destination", project);
  const tarball = join(project, stdout.split("\n").at(-1));
  await npm(project, "install", "--prefix", project, tarball);
  await npm(project, "install", "--global", "--prefix", prefix, tarball);

  await expectServes([join(project, "node_modules/.bin/agent-broker"), "serve"]);
  const env = newUser();
  chmodSync(env.HOME, 0o777);
  const plainUser = isRoot ? { uid: 65534, gid: 65534 } : {};
  await expectServes([join(prefix, "bin/agent-broker"), "serve"], { env, ...plainUser });
});

test.each([
  ["in a project", [], "node_modules/.bin/agent-broker"],
  ["globally", ["--global"], "bin/agent-broker"],
])("installed from a git URL %s, it serves", async (_, flags, program) => {
  const prefix = scratchDir();
  await npm(prefix, "install", ...flags, "--prefix", prefix, `git+file://${await freshCheckout()}`);
  await expectServes([join(prefix, program), "serve"]);
});

test("a later start shows the connect line on a terminal", async () => {
  const env = newUser();
  const first = await serve(env);
  await first.stop();
  const command = `exec '${process.execPath}' '${bin}' serve`;
  const terminal = run(["script", "-qec", command, "/dev/null"], env);
  let screen = "";
  terminal.stdout.on("data", (chunk) => {
    screen += chunk;
  });
  await expect.poll(() => screen, { timeout: 30_000 }).toContain(`Bearer ${first.token}`);
  terminal.stdin.write("\x03");
  expect((await terminal).exitCode).toBe(0);
  expect(postgresRuns(env.BROKER_DATA_DIR)).toBe(false);
});

const canHide = isRoot && !(await execa("unshare", ["--mount", "true"], { reject: false })).failed;

test.runIf(canHide && existsSync("/usr/lib/postgresql")).each([
  ["apt-get", "apt-get install -y postgresql"],
  ["micromamba", "-c conda-forge postgresql"],
])("with no Postgres but %s, serve prints the command that installs it", async (manager, command) => {
  const env = newUser();
  const PATH = join(env.HOME, "bin");
  mkdirSync(PATH);
  writeFileSync(join(PATH, manager), "");
  symlinkSync("/usr/bin/id", join(PATH, "id"));
  const hide =
    'mount -t tmpfs none /usr/lib/postgresql && mount -t tmpfs none /var/lib && PATH=$1 exec "$2" "$3" serve';
  const hidden = ["unshare", "--mount", "sh", "-c", hide, "sh", PATH, process.execPath, bin];
  const { exitCode, stderr } = await run(hidden, env);
  expect(exitCode).toBe(1);
  expect(stderr).toContain(command);
});
