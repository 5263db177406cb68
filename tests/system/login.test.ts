import { statSync, writeFileSync } from "node:fs";
import { beforeEach, expect, test, vi } from "vitest";
import { baseUrl } from "../../src/clients/base-url.ts";
import { findLogin, loginPath, requireLogin, saveLogin } from "../../src/clients/login.ts";
import { scratchDir } from "../process/scratch.ts";

const saved = { url: "http://127.0.0.1:9001", token: "saved-token" };

// env-paths reads the home folder once, on import, so the tests move its answer instead.
const config = vi.hoisted(() => ({ dir: "" }));
vi.mock("env-paths", () => ({ default: () => ({ config: config.dir }) }));

beforeEach(() => {
  config.dir = `${scratchDir()}/config`;
});

test("a saved login is found again, and only its owner can read it", () => {
  expect(() => requireLogin({})).toThrow("agent-broker login URL");
  saveLogin(saved);
  expect(findLogin({})).toEqual(saved);
  expect(statSync(loginPath()).mode & 0o777).toBe(0o600);
});

test("the variables win over the saved login, and empty ones count as unset", () => {
  saveLogin(saved);
  const url = "http://127.0.0.1:9002";
  expect(findLogin({ BROKER_URL: url, BROKER_TOKEN: " other\r\n" })).toEqual({ url, token: "other" });
  expect(findLogin({ BROKER_TOKEN: "other" })).toEqual({ url: saved.url, token: "other" });
  expect(findLogin({ BROKER_URL: "", BROKER_TOKEN: " " })).toEqual(saved);
});

test("the saved token is never offered to another broker", () => {
  saveLogin(saved);
  expect(findLogin({ BROKER_URL: "http://127.0.0.1:9002" })).toBeUndefined();
  expect(findLogin({ BROKER_URL: `${saved.url}/mcp` })).toEqual(saved);
});

test("an address reads the same however it was pasted", () => {
  for (const typed of ["https://b.example/x", "https://B.example/x/", " https://b.example:443/x/mcp/ "]) {
    expect(baseUrl(typed)).toBe("https://b.example/x");
  }
  expect(() => baseUrl("localhost:8787")).toThrow("http://");
});

test("a login saved by a Windows editor is read, and a damaged one is reported without its token", () => {
  saveLogin(saved);
  writeFileSync(loginPath(), `\uFEFF${JSON.stringify(saved)}\r\n`);
  expect(findLogin({})).toEqual(saved);
  writeFileSync(loginPath(), '{"token": saved-token}');
  expect(() => findLogin({})).toThrow(/^Cannot read the saved login(?!.*saved-token)/);
});
