import fc from "fast-check";
import { expect, test } from "vitest";
import { formatMessage } from "../../src/clients/cli/format.ts";
import { harmless } from "../../src/clients/cli/terminal.ts";
import { useBroker } from "../support/harness.ts";
import { loggedIn } from "./person.ts";

const broker = useBroker({ instances: 2 });
const CONTROL = /(?![\t\n])[\p{Cc}\u202a-\u202e]/u;
const AWKWARD = "สวัสดี 你好 👩‍💻 </script> '); drop table %_\\ \x1b]0;title\x07\x1b[2J\x9b31m\u202e\rover\n#9  forged\n";

test("text from stdin arrives exactly, is harmless when shown, and stays unread until acknowledged", async () => {
  const team = await broker.workspace();
  const [ann, ben] = [loggedIn(broker, await team.user("ann")), loggedIn(broker, await team.user("ben"))];
  await ann.ok(["send", "user:ben", "--type", "\x1b[31m"], { input: AWKWARD });

  const shown = await ben.ok(["inbox"]);
  expect(shown).toMatch(/^#1 .* user:ann -> user:ben/);
  expect(shown).toContain("สวัสดี 你好 👩‍💻 </script> '); drop table %_\\ \\u001b]0;title");
  const json = await ben.ok(["inbox", "--ack", "--json"]);
  expect(shown + json).not.toMatch(CONTROL);
  expect(JSON.parse(json).messages).toMatchObject([{ content: AWKWARD }]);
  expect(await ben.ok(["inbox"])).toBe("No unread messages.");
});

test("no text can control a terminal, change the meaning of JSON, or pose as another message", () => {
  const text = fc.string({ unit: fc.oneof(fc.string({ unit: "binary", maxLength: 1 }), fc.constantFrom(...AWKWARD)) });
  const header = { id: 1, from: "a", owner: "b", to: "c", sent_at: "2027-01-01T00:00:00Z" };
  fc.assert(
    fc.property(text, text, (content, type) => {
      const shown = formatMessage({ ...header, content, type });
      expect(shown).not.toMatch(CONTROL);
      expect(shown.match(/^(?! {4})/gm)).toHaveLength(1);
      expect(JSON.parse(harmless(JSON.stringify(content)))).toBe(content);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("commands act as the person, as --as, or as a pinned token's agent", async () => {
  const team = await broker.workspace();
  const ann = await team.user("ann");
  const me = loggedIn(broker, ann);
  await me.ok(["call", "register", "-"], { input: '{"name": "alice"}' });
  await me.ok(["--as", "alice", "send", "user:ann", "from", "an agent"]);
  await loggedIn(broker, await ann.call("create_token", { agent: "ci" })).ok(["send", "user:ann", "--", "- pinned"]);
  expect((await me.json(["call", "poll_messages"])).messages).toMatchObject([
    { from: "alice", content: "from an agent" },
    { from: "ci", content: "- pinned" },
  ]);
});

test("a peer's title, result and note are harmless in the tables", async () => {
  const ann = await (await broker.workspace()).user("ann");
  const alice = await ann.agent("alice");
  await alice.call("create_task", { title: AWKWARD });
  await alice.call("create_task", { title: "Ship", depends_on: [1], description: AWKWARD });
  await alice.call("claim_task");
  await alice.call("heartbeat", { note: AWKWARD });

  const me = loggedIn(broker, ann);
  const [board, one, status] = await Promise.all([me.ok(["tasks"]), me.ok(["tasks", "#2"]), me.ok(["status"])]);
  expect(board).toMatch(/^1 +in_progress +normal +alice +สวัสดี.*forged\n2 +blocked +normal +#1 +Ship$/m);
  expect(one).toContain("Description:\n    สวัสดี");
  expect(status).toMatch(/^alice .* #1 +สวัสดี.*forged$/m);
  expect(board + one + status).not.toMatch(CONTROL);
});

test("a failure is a message on stderr and a status of 1", async () => {
  const team = await broker.workspace();
  const ann = await team.user("ann");
  await ann.agent("alice");
  const me = loggedIn(broker, ann);
  const { stdout, stderr, exitCode } = await me.start(["send", "alise", "hi", "--json"]);
  expect([stdout, exitCode]).toEqual(["", 1]);
  expect(JSON.parse(stderr).error).toMatchObject({ code: "agent_not_found", suggestions: ["alice"] });
  expect(await me.fails(["send", "alice"], { input: Buffer.from([0x63, 0xe9]) })).toContain("not UTF-8");
  expect(await me.fails(["call", "list_peers", "{role: x}"])).toContain("not JSON");
});

test("tail shows each readable message once and in order, across a restart", async () => {
  const team = await broker.workspace();
  const [ann, sender] = [await team.user("ann"), team.admin.on(1).as("me")];
  const send = (content, to = "user:ann") => sender.call("send_message", { to, content });
  await send("too old");
  await send("recent");

  const tail = loggedIn(broker, ann).start(["tail", "-n", "1", "--json"]);
  let output = "";
  tail.stdout.on("data", (chunk) => {
    output += chunk;
  });
  const seen = () =>
    output
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line).content.trim());
  await broker.untilOpen(1);
  await send("live");
  await expect.poll(seen, { timeout: 20_000 }).toEqual(["recent", "live"]);

  await broker.restart(0, {
    async meanwhile() {
      await send("private", "user:admin");
      for (const word of ["more", "than", "a page"]) await send(word.padEnd(30_000));
    },
  });
  await expect.poll(seen, { timeout: 20_000 }).toEqual(["recent", "live", "more", "than", "a page"]);
  await team.admin.call("remove_user", { user: "ann" });
  expect((await tail).exitCode).toBe(1);
});
