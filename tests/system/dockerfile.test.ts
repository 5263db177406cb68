import { cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { expect, inject, onTestFinished, test } from "vitest";
import { freePort } from "../../bench/harness/stage.ts";
import { startProxy } from "../../chaos/proxy.ts";
import { call, root, run, whenServing } from "../process/program.ts";
import { isRoot, scratchDir } from "../process/scratch.ts";
import { createDatabase } from "../support/database.ts";

const linesOf = (file) =>
  readFileSync(join(root, file), "utf8")
    .split("\n")
    .filter((line) => /^[^#]/.test(line));

// The npm that runs these tests describes its own project in npm_* variables, which another npm must not inherit.
const npmEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("npm_")));

/** What .dockerignore lets into a build. */
function buildContext() {
  const [all, ...kept] = linesOf(".dockerignore");
  expect(all).toBe("*");
  const context = scratchDir();
  for (const line of kept) cpSync(join(root, line.slice(1)), join(context, line.slice(1)), { recursive: true });
  return context;
}

/** Follows the Dockerfile without Docker: each stage is a folder. The base image and its apt-get are this machine's. */
async function replay() {
  const context = buildContext();
  const stages = {};
  let image;
  for (const line of linesOf("Dockerfile")) {
    const [, instruction, rest] = /^(\S+) (.*)/.exec(line);
    const words = rest.split(" ");
    if (instruction === "FROM") {
      image = { root: scratchDir(), env: {} };
      stages[words[2]] = image;
    } else if (instruction === "WORKDIR") {
      image.cwd = join(image.root, rest);
      mkdirSync(image.cwd);
    } else if (instruction === "COPY") {
      const from = words[0].startsWith("--from=") ? stages[words.shift().slice(7)].root : context;
      const to = words.pop();
      for (const source of words) {
        const target = join(image.cwd, to, to.endsWith("/") ? basename(source) : "");
        cpSync(join(from, source), target, { recursive: true, verbatimSymlinks: true });
      }
    } else if (instruction === "RUN") {
      const env = { ...npmEnv, ...image.env, npm_config_prefer_offline: "true" };
      if (!rest.startsWith("apt-get")) await execa("sh", ["-c", rest], { cwd: image.cwd, env, extendEnv: false });
    } else if (instruction === "ENV") {
      Object.assign(image.env, Object.fromEntries(words.map((word) => word.split("="))));
    } else {
      expect(instruction).toBeOneOf(["USER", "EXPOSE", "HEALTHCHECK", "ENTRYPOINT", "CMD"]);
      image[instruction] = rest.endsWith("]") ? JSON.parse(rest.slice(rest.indexOf("["))) : rest;
    }
  }
  return image;
}

test("the Dockerfile's steps make a program that serves without root, and stops in good order", async () => {
  const image = await replay();
  expect(image).toMatchObject({ USER: "node", EXPOSE: image.env.PORT, env: { BROKER_HOST: "0.0.0.0" } });
  expect(existsSync(join(image.cwd, "node_modules/vitest"))).toBe(false);

  // Another account may be shut out of the server's socket.
  const relay = await startProxy(inject("postgresAddress"));
  onTestFinished(relay.close);
  const token = "an-admin-token-for-the-image";
  const env = {
    ...image.env,
    PATH: process.env.PATH,
    BROKER_HOST: "127.0.0.1",
    PORT: String(await freePort()),
    DATABASE_URL: relay.urlOf((await createDatabase({ empty: true })).url),
    BROKER_ADMIN_TOKEN: token,
  };
  const options = { cwd: image.cwd, ...(isRoot && { uid: 65534, gid: 65534 }) };
  const inImage = (command) =>
    run(
      command.map((word) => (word.startsWith("/") ? join(image.root, word) : word)),
      env,
      options,
    );

  const server = await whenServing(inImage([...image.ENTRYPOINT, ...image.CMD]));
  expect(await call({ ...server, token }, "send_message", { as: "me", to: "all", content: "up" })).toMatchObject({
    message_id: 1,
  });
  expect((await fetch(server.url)).headers.get("content-type")).toContain("text/html");
  expect((await inImage(image.HEALTHCHECK)).exitCode).toBe(0);
  expect((await server.stop()).exitCode).toBe(0);
  expect((await inImage(image.HEALTHCHECK)).exitCode).toBe(1);
});
