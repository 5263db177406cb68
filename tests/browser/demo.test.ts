import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root, run } from "../process/program.ts";
import { scratchDir } from "../process/scratch.ts";
import { follow, region, sees, submit, until, useBrowser } from "./page.ts";

const browser = useBrowser();

/** The demo gets no TMPDIR here, and so uses /tmp. */
const demoFolders = () =>
  readdirSync("/tmp").flatMap((name) => (name.startsWith("broker-demo-") ? join("/tmp", name) : []));

test("the demo carries its job through, takes the visitor's task, and leaves nothing behind", async () => {
  const before = demoFolders();
  const home = scratchDir();
  const env = { PATH: process.env.PATH, HOME: home, DATABASE_URL: "postgres://never-read" };
  const demo = run(["npm", "run", "demo", "--", "--fast"], env, { cwd: root });
  let output = "";
  demo.all.on("data", (chunk) => {
    output += chunk;
  });
  await expect.poll(() => output, { timeout: 90_000 }).toContain("The job is done");

  const page = await browser.visit(output.match(/http\S+#sign-in=\w+/)[0]);
  await sees(page, "scripted-lead");
  await follow(page, "Runs");
  await sees(page, "A script read nothing");
  await follow(page, "Tasks");
  await until(() => region(page, "completed").getByRole("link").count()).toBe(7);
  await submit(page, "New task", { Title: "The visitor's own" });
  await sees(region(page, "completed"), "The visitor's own");

  const made = demoFolders().filter((folder) => !before.includes(folder));
  expect(made).not.toEqual([]);
  demo.kill("SIGINT");
  expect((await demo).exitCode).toBe(0);
  expect(made.filter((folder) => existsSync(folder))).toEqual([]);
  expect(existsSync(join(home, ".config"))).toBe(false);
});
