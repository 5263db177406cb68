import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { loggedIn } from "../cli/person.ts";
import { root, run } from "../process/program.ts";
import { scratchDir } from "../process/scratch.ts";
import { useBroker } from "../support/harness.ts";

const broker = useBroker();
const folder = mkdtempSync(join(tmpdir(), "broker-package-"));
let tarball: string;

beforeAll(async () => {
  const { stdout } = await execa("npm", ["pack", "--pack-destination", folder], { cwd: root });
  tarball = join(folder, stdout.split("\n").at(-1));
});
afterAll(() => rmSync(folder, { recursive: true }));

/** A shell in an empty home folder, whose global npm packages go there too. */
function newMachine() {
  const HOME = scratchDir();
  const PATH = [join(HOME, "bin"), dirname(process.execPath), process.env.PATH].join(delimiter);
  const env = { HOME, PATH, npm_config_prefix: HOME, npm_config_offline: "true" };
  return { home: HOME, type: (line: string) => run(["sh", "-c", line], env, { cwd: HOME, input: "" }) };
}

test("an invited user goes from an empty home folder to a first message in three commands", async () => {
  const { admin } = await broker.workspace();
  const invite = await loggedIn(broker, admin).ok(["invite", "ben"]);
  const { type } = newMachine();
  for (const line of [
    `${/npm install --global/.exec(invite)[0]} ${tarball}`,
    /agent-broker join .*/.exec(invite)[0],
    "agent-broker send user:admin I am in",
  ]) {
    const { exitCode, all } = await type(line);
    expect(exitCode, all).toBe(0);
  }
  expect((await admin.as("me").call("poll_messages")).messages).toMatchObject([
    { from: "user:ben", content: "I am in" },
  ]);
});

test("a project that installed the package compiles against the typed client, and runs it", async () => {
  const { admin } = await broker.workspace();
  const { home, type } = newMachine();
  writeFileSync(
    join(home, "use.mts"),
    `import { type Arguments, CallError, createClient } from "agent-broker";
    const client = createClient({ url: "${broker.url}", token: "${admin.token}", as: "me" });

    for await (const { kind, id } of client.events()) {
      if (kind === "resync") await client.call("create_task", { title: "Typed", priority: "high" });
      if (kind !== "task") continue;
      const { task } = await client.call("watch_task", { task_id: Number(id) });
      const title: string = task.title;
      // @ts-expect-error: results are typed
      task.tittle;
      console.log(title);
      break;
    }
    // @ts-expect-error: so are arguments
    const wrong: Arguments<"create_task"> = { title: "Typed", priority: "soon" };
    // @ts-expect-error: and the names of operations
    await client.call("nothing", wrong).catch((error) => error instanceof CallError && console.log(error.code));`,
  );
  const compile = `'${join(root, "node_modules/.bin/tsc")}' --strict --module nodenext --target es2022 use.mts`;
  const { all } = await type(`npm install --silent --prefix . ${tarball} && ${compile} && node use.mjs`);
  expect(all).toBe("Typed\nnot_found");
});
