import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { readConfig } from "../../src/core/config.ts";
import { createLog } from "../../src/core/log.ts";
import { migrate } from "../../src/db/migrate.ts";
import { createDatabase } from "../support/database.ts";
import { startBroker } from "../support/harness.ts";

test("instances that start together on an empty database migrate it once", async () => {
  const { url } = await createDatabase({ empty: true });
  const broker = await startBroker({ instances: 3, databaseUrl: url });
  expect((await broker.admin.on(2).call("list_tokens")).tokens).toHaveLength(1);
});

test("a newer schema is refused", async () => {
  const { url } = await createDatabase();
  const sql = postgres(url);
  onTestFinished(() => sql.end());
  await sql`insert into schema_migrations select max(version) + 1, now() from schema_migrations`;
  await expect(migrate(url)).rejects.toThrow("Upgrade agent-broker");
});

test.each([
  ["PORT", "eighty"],
  ["BROKER_STALE_AFTER", "1h"],
  ["BROKER_ADMIN_TOKEN", "short-secret"],
  ["DATABASE_URL", "mysql://user:secret@localhost"],
  ["BROKER_PUBLIC_URL", "broker.example.com"],
])("a bad %s is named, and its value is not shown", (name, value) => {
  expect(() => readConfig({ [name]: value })).toThrow(name);
  expect(() => readConfig({ [name]: value })).not.toThrow(value);
});

test("a logged error shows its kind and place, but no text", () => {
  const lines = [];
  const cause = Object.assign(new Error("invalid input: secret"), { code: "22P02", detail: "secret" });
  const err = new Error("Failed query\n    at secret", { cause });
  createLog("info", { write: (line) => lines.push(line) }).error({ err }, "failed");
  expect(JSON.parse(lines[0]).err).toMatchObject({
    cause: { code: "22P02" },
    at: expect.arrayContaining([expect.stringContaining("startup.test")]),
  });
  expect(lines[0]).not.toContain("secret");
});
