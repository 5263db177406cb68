import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchBroker } from "../support/harness.ts";
import { installProgram } from "../support/real-clients/install.ts";

/**
 * The official scenarios that need no test tools or resources on the server, each with the checks that are known not
 * to pass. docs/mcp.md says why.
 */
const suites = {
  "0.1.16": {
    "server-initialize": [],
    ping: [],
    "tools-list": [],
    "prompts-list": [],
    "resources-list": [],
    "resources-subscribe": [],
    "resources-unsubscribe": [],
    "server-sse-multiple-streams": [],
    "dns-rebinding-protection": [],
  },
  "0.2.0-alpha.12": {
    "tools-list": [],
    "prompts-list": [],
    "resources-list": [],
    "sep-2164-resource-not-found": [],
    caching: [],
    "http-header-validation": [],
    "dns-rebinding-protection": [],
    "server-session-lifecycle": ["server-session-terminated-returns-404"],
    "server-stateless": [
      "sep-2575-server-rejects-undeclared-capability",
      "sep-2575-missing-capability-http-400",
      "sep-2575-http-server-no-independent-requests-on-stream",
      "sep-2575-server-no-log-without-loglevel",
    ],
  },
};

// The suite needs Node 22. Under an older one, a newer comes from conda-forge; with no way to get it, this is skipped.
const nodeIsRecent = Number.parseInt(process.versions.node, 10) >= 22;
const canRun = nodeIsRecent || !(await execa("micromamba", ["--version"], { reject: false })).failed;

async function recentNode() {
  if (nodeIsRecent) return process.execPath;
  const prefix = join(import.meta.dirname, "../../node_modules/.cache/conformance-node");
  const node = join(prefix, "bin", "node");
  if (!existsSync(node)) await execa("micromamba", ["create", "-y", "-p", prefix, "-c", "conda-forge", "nodejs=24"]);
  return node;
}

let broker;
let token;
let url;
let node;

/** The suite sends no token, so this adds one. */
const proxy = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
  const upstream = request(`${broker.url}/mcp`, { method: incoming.method, headers }, (response) => {
    response.pipe(outgoing.writeHead(response.statusCode, response.headers));
  });
  incoming.pipe(upstream.on("error", () => outgoing.destroy()));
  outgoing.on("close", () => upstream.destroy());
});

beforeAll(async () => {
  node = await recentNode();
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  url = `http://127.0.0.1:${proxy.address().port}`;
  broker = await launchBroker({ env: { BROKER_PUBLIC_URL: url } });
  const ann = await broker.user("ann");
  await ann.agent("alice");
  token = ann.token;
});

afterAll(async () => {
  proxy.close().closeAllConnections();
  await broker?.stop();
});

describe.skipIf(!canRun).each(Object.entries(suites))("the MCP conformance suite %s", (version, scenarios) => {
  test.each(Object.entries(scenarios))("%s", async (scenario, knownFailures) => {
    const program = await installProgram("conformance", `@modelcontextprotocol/conformance@${version}`);
    const cwd = await mkdtemp(join(tmpdir(), "broker-conformance-"));
    onTestFinished(() => rm(cwd, { recursive: true }));

    const args = [program, "server", "--url", `${url}/mcp`, "--scenario", scenario, "--output-dir", cwd];
    const { all } = await execa(node, args, { cwd, all: true, reject: false });
    const report = (await readdir(cwd, { recursive: true })).find((file) => file.endsWith("checks.json"));
    expect(report, all).toBeDefined();
    const checks = JSON.parse(await readFile(join(cwd, report), "utf8"));
    const withStatus = (status) => checks.filter((check) => check.status === status).map(({ id }) => id);
    expect(withStatus("FAILURE"), all).toEqual(knownFailures);
    if (scenario === "server-stateless") {
      for (const { id, errorMessage } of checks)
        if (knownFailures.includes(id)) expect(errorMessage).toMatch(/^Not testable/);
    }
    expect(withStatus("SUCCESS"), all).not.toEqual([]);
  });
});
