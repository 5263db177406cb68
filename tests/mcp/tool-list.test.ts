import { expect, test } from "vitest";
import { operations, prompts } from "../../src/features/index.ts";
import { instructions } from "../../src/routes/mcp/instructions.ts";
import { tools } from "../../src/routes/mcp/tool-list.ts";
import { ADMIN_TOKEN, useBroker } from "../support/harness.ts";
import { connectMcp, eras } from "../support/mcp-clients.ts";

const broker = useBroker();

// One file for each, so that a change to a tool shows in review as the model will read it.
test.each(tools)("$name is described as its snapshot says", async (tool) => {
  await expect(`${JSON.stringify(tool, null, 2)}\n`).toMatchFileSnapshot(`__snapshots__/${tool.name}.json`);
});

test("the tools and the instructions stay within their share of a model's context", () => {
  expect(JSON.stringify(tools).length).toBeLessThan(15_000);
  expect(instructions.length).toBeLessThan(1200);
});

test("every argument has one plain type, and every tool takes `as`", () => {
  for (const { inputSchema } of tools) {
    expect(JSON.stringify(inputSchema)).not.toMatch(/"(anyOf|oneOf|allOf|\$ref|\$schema)"/);
    for (const { type } of Object.values(inputSchema.properties)) expect(type).toEqual(expect.any(String));
    expect(inputSchema.properties.as).toEqual({ type: "string" });
  }
});

test.each(eras)("a %s client gets every tool and every prompt", async (era) => {
  const { client } = await connectMcp(era, broker.url, ADMIN_TOKEN);
  const names = (list) => list.map(({ name }) => name);
  expect(client.getInstructions()).toBe(instructions);
  expect(names((await client.listTools()).tools)).toEqual(names(operations.filter(({ tool }) => tool)));
  expect(names((await client.listPrompts()).prompts)).toEqual(names(prompts));
  for (const { name, text } of prompts) {
    expect((await client.getPrompt({ name })).messages).toEqual([{ role: "user", content: { type: "text", text } }]);
  }
  await expect(client.getPrompt({ name: "missing" })).rejects.toThrow("No prompt is named missing");
});
