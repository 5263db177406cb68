import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { freePort } from "../../bench/harness/stage.ts";
import { startProxy } from "../../chaos/proxy.ts";
import { operations } from "../../src/features/index.ts";
import { soon } from "../hosting/faulty.ts";
import { agentBroker, newUser, root, run } from "../process/program.ts";
import { isRoot, scratchDir } from "../process/scratch.ts";
import { createDatabase } from "../support/database.ts";
import { openEvents } from "../support/events.ts";
import { examplesOf } from "../support/examples.ts";
import { restCaller, startBroker } from "../support/harness.ts";
import { connectMcp, eras } from "../support/mcp-clients.ts";

async function startDaemon(command, port) {
  const child = run(command, { PATH: `${process.env.PATH}:/usr/sbin` });
  const listens = () =>
    new Promise((resolve) => {
      const socket = connect(port, "127.0.0.1", () => resolve(!!socket.destroy())).on("error", () => resolve(false));
    });
  const ended = await Promise.race([
    soon(listens)
      .toBe(true)
      .then(() => {}),
    child,
  ]);
  if (ended) throw new Error(`${command[0]} did not start: ${ended.all || ended.shortMessage}`);
}

/** The shipped configuration, with its addresses filled in and without TLS. */
async function startNginx(servers) {
  const [dir, port] = [scratchDir(), await freePort()];
  const site = readFileSync(join(root, "deploy/nginx.conf"), "utf8")
    .replace(/127\.0\.0\.1:878([78])/g, (_, last) => new URL(servers[last - 7].url).host)
    .replace("443 ssl", `127.0.0.1:${port}`)
    .replace(/ssl_certificate.*/g, "");
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${dir}/${kind};`,
  );
  const config = `daemon off; pid ${dir}/pid; events {} http { access_log off; ${folders.join(" ")}\n${site} }`;
  writeFileSync(join(dir, "nginx.conf"), config);
  await startDaemon(["nginx", "-e", "stderr", "-c", join(dir, "nginx.conf")], port);
  return `http://127.0.0.1:${port}`;
}

/** A database, directly and through a PgBouncer in transaction mode with fewer connections than the broker's pool. */
async function pooledDatabase() {
  const { url, name } = await createDatabase({ empty: true });
  // PgBouncer does not run as root, and its account may be shut out of the server's socket.
  const relay = await startProxy(inject("postgresAddress"));
  onTestFinished(relay.close);
  const { port: upstream, username, password } = new URL(relay.urlOf(url));
  const [dir, port] = [scratchDir(), await freePort()];
  const config = `[databases]
    ${name} = host=127.0.0.1 port=${upstream} user=${username} ${password && `password=${password}`}
    [pgbouncer]
    listen_addr = 127.0.0.1
    listen_port = ${port}
    unix_socket_dir =
    auth_type = any
    pool_mode = transaction
    default_pool_size = 4
    server_round_robin = 1`;
  writeFileSync(join(dir, "pgbouncer.ini"), config.replace(/^ +/gm, ""));
  await startDaemon(["pgbouncer", ...(isRoot ? ["-u", "nobody"] : []), join(dir, "pgbouncer.ini")], port);
  return { direct: url, pooled: `postgres://${username}@127.0.0.1:${port}/${name}` };
}

test("behind nginx, sessions, waits and pushes work across two instances, also while they restart", async () => {
  const broker = await startBroker({ instances: 2 });
  const url = await startNginx(broker.servers);
  const { token } = broker.admin;
  const me = restCaller(() => url, token, { as: "me" });
  const stream = await openEvents(url, token);

  for (const [index, era] of eras.entries()) {
    const name = `agent-${index}`;
    const client = await connectMcp(era, url, token);
    await client.register({ name });
    await client.subscribe(`broker://agents/${name}/inbox`);
    const waiting = client.call("poll_messages", { wait: 40 });
    const { message_id } = await me.call("send_message", { to: name, content: "through the proxy" });
    expect((await waiting).messages).toMatchObject([{ id: message_id }]);
    await soon(() => client.updates).toContain(`broker://agents/${name}/inbox`);
    await soon(() => stream.events).toContainEqual({ kind: "message", id: message_id });
  }
  expect((await me.fail("send_message", { to: "all", content: "x".repeat(1_100_000) })).code).toBe("too_large");

  const calls = async () => {
    for (let n = 0; n < 4; n++) await me.call("whoami");
  };
  for (const instance of [0, 1]) await broker.restart(instance, { meanwhile: calls });
  await calls();
});

test("behind PgBouncer in transaction mode, crowds are served and every operation answers", async () => {
  const { direct, pooled } = await pooledDatabase();
  const broker = await startBroker({ instances: 2, databaseUrl: pooled, env: { DATABASE_DIRECT_URL: direct } });
  const bob = await broker.admin.on(1).agent("bob");
  const waiting = bob.call("poll_messages", { wait: 40 });
  await broker.untilOpen(1, 1);

  const crowd = await Promise.all(Array.from({ length: 20 }, (_, n) => broker.admin.on(n % 2).agent(`agent-${n}`)));
  for (const key of ["a", "b", "a"]) {
    await Promise.all(
      crowd.map((agent) => agent.call("send_message", { to: "bob", content: key, idempotency_key: key })),
    );
  }
  expect((await waiting).messages).not.toEqual([]);
  expect((await bob.call("poll_messages", { limit: 200 })).messages).toHaveLength(40);

  for (const operation of operations) {
    const caller = await (await broker.workspace()).admin.agent("example");
    const examples = examplesOf(operation);
    for (const args of [examples[0], examples.at(-1)]) {
      expect((await caller.raw(operation.name, args)).status, operation.name).not.toBeOneOf([500, 503]);
    }
  }
  await broker.advance(0);
  expect(broker.logs.filter((line) => JSON.parse(line).level >= 50)).toEqual([]);
});

test("a pooler that cannot carry LISTEN stops the start, with the setting that mends it", async () => {
  const { pooled } = await pooledDatabase();
  const { exitCode, all } = await agentBroker(["serve"], { ...newUser(), DATABASE_URL: pooled });
  expect(all).toMatch(/^LISTEN does not work.*DATABASE_DIRECT_URL[^\n]*$/m);
  expect(exitCode).toBe(1);
});
