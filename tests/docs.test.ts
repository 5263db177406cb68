import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { useBroker } from "./support/harness.ts";

const broker = useBroker();

const pages = ["README.md", "SECURITY.md", ...readdirSync("docs").map((name) => join("docs", name))].filter((path) =>
  path.endsWith(".md"),
);
const read = (path) => readFileSync(path, "utf8");

const recipes = read("docs/recipes.md")
  .split(/^## /m)
  .flatMap((section) =>
    [...section.matchAll(/```calls\n(.*?)\n```/gs)].map(([, calls]) => [section.split("\n")[0], calls]),
  );

test.each(recipes)("the calls of the recipe %s give the results shown", async (_title, calls) => {
  const user = await (await broker.workspace()).user("alice");
  expect(calls).toContain("→");
  let result;
  for (const line of calls.split("\n")) {
    if (line.startsWith("→")) {
      expect(result).toMatchObject(JSON.parse(line.slice(1)));
      continue;
    }
    const [, agent, tool, args] = line.match(/^(\S+): (\w+) (.*)$/);
    result = await user.session(agent).call(tool, JSON.parse(args));
  }
});

test("every link leads to a file, and to a heading that it has", () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const anchorsIn = (path) => [...read(path).matchAll(/^#+ (.*)$/gm)].map(([, heading]) => anchorOf(heading));
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([link, file, anchor]) => ({
      where: `${page} ${link}`,
      path: file ? join(dirname(page), file) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(pages.length);
  const broken = links.filter(({ path, anchor }) => !existsSync(path) || (anchor && !anchorsIn(path).includes(anchor)));
  expect(broken.map(({ where }) => where)).toEqual([]);
});
