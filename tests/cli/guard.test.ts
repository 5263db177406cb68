import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../process/program.ts";
import { useBroker } from "../support/harness.ts";
import { loggedIn } from "./person.ts";

const broker = useBroker();

/** Ann in a repository of her own, where her agent has reserved docs and Ben's has reserved src. */
async function atWork() {
  const team = await broker.workspace();
  const [ann, ben] = [await team.user("ann"), await team.user("ben")];
  const builder = await ben.agent("builder", { repo: "https://git.example/shop" });
  await builder.call("reserve_files", { paths: ["src"], reason: "a \x1b[2Jrewrite" });
  await builder.call("reserve_files", { paths: ["docs"], repo: "https://git.example/other" });
  await (await ann.agent("writer")).call("reserve_files", { paths: ["docs/a.md"], repo: "https://git.example/shop" });

  const me = loggedIn(broker, ann);
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
  const git = (...args) => run(["git", ...identity, ...args], me.env, { cwd: me.home });
  function write(path, text = "text", mode = 0o755) {
    mkdirSync(dirname(join(me.home, path)), { recursive: true });
    writeFileSync(join(me.home, path), text, { mode });
  }
  async function commit(path) {
    write(path);
    await git("add", path);
    return git("commit", "-m", "Change");
  }
  await git("init");
  await git("remote", "add", "origin", "git@git.example:shop.git");
  return { ...me, git, write, commit };
}

test("a commit stops on another user's reservation only, and the existing hook still runs under its name", async () => {
  const me = await atWork();
  me.write(".git/hooks/pre-commit", '#!/usr/bin/env bash\necho "ran $(basename "$0")"; exit 0\n');
  await me.ok(["guard", "install"]);
  const installed = me.read(".git/hooks/pre-commit");
  await me.ok(["guard", "install"]);
  expect(me.read(".git/hooks/pre-commit")).toBe(installed);

  expect(await me.commit("docs/a.md")).toMatchObject({ exitCode: 0, stderr: "ran pre-commit" });
  const { exitCode, stderr } = await me.commit("src/caf é.ts");
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/^builder \(ben\) has reserved src until .*: a \\u001b\[2Jrewrite\n +src\/caf é\.ts$/m);

  await me.git("commit", "--no-verify", "-m", "Anyway");
  await me.git("mv", "src/caf é.ts", "moved.ts");
  expect((await me.git("commit", "-m", "Move")).stderr).toContain("src/caf é.ts");
});

test("what a merge brings in unchanged is not held against it", async () => {
  const me = await atWork();
  await me.commit("first");
  await me.git("switch", "-c", "theirs");
  await me.commit("src/a.ts");
  await me.git("switch", "-");
  await me.git("merge", "--no-ff", "--no-commit", "theirs");
  await me.ok(["guard", "check"]);
  me.write("src/a.ts", "changed");
  await me.git("add", "src");
  expect(await me.fails(["guard", "check"])).toContain("src/a.ts");
});

test("a linked hook is kept unchanged, and can still refuse", async () => {
  const me = await atWork();
  const script = "#!/usr/bin/env node\nconsole.error('theirs says no'); process.exit(1);\n";
  me.write("tools/hook", script);
  symlinkSync("../../tools/hook", join(me.home, ".git/hooks/pre-commit"));
  await me.ok(["guard", "install"]);
  expect(await me.commit("free.ts")).toMatchObject({ exitCode: 1, stderr: "theirs says no" });
  expect(readFileSync(join(me.home, "tools/hook"), "utf8")).toBe(script);

  await me.git("config", "core.hooksPath", "tools");
  expect(await me.fails(["guard", "install"])).toContain("agent-broker guard check");
  expect(me.read("tools/pre-commit")).toBeUndefined();
});

test("with the broker away, the commit goes ahead with a notice", async () => {
  const me = await atWork();
  await me.ok(["guard", "install"]);
  await broker.restart(0, {
    async meanwhile() {
      const { exitCode, stderr } = await me.commit("src/a.ts");
      expect(exitCode).toBe(0);
      expect(stderr).toContain("reservations were not checked");
      me.write("src/b.ts", "staged");
      await me.git("add", "src/b.ts");
      expect(await me.json(["guard", "check"])).toEqual({ checked: false, reservations: [] });
    },
  });
});
