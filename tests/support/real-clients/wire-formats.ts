import { randomUUID } from "node:crypto";

export type ToolCall = { tool: string; input: object };
export type Reply = string | ToolCall[];

export type ModelRequest = {
  /** The text that began this turn, with whatever the client added to it. */
  prompt: string;
  /** The tool results of this turn so far: a list for each reply that made calls. */
  results: string[][];
  /** The names of the tools that the model may call. */
  tools: string[];
  /** The whole request, as JSON text. */
  body: string;
};

// biome-ignore lint/suspicious/noExplicitAny: each vendor's request is read loosely, and only as far as a script needs it
type Json = any;

const textOf = (content: Json): string =>
  typeof content === "string" ? content : (content ?? []).map((part: Json) => part.text ?? "").join("\n");

/** `entries` is the conversation without the model's part; an entry with no tool results begins a turn. */
function currentTurn(entries: { text: string; results: string[] }[]) {
  const start = entries.findLastIndex(({ results }) => results.length === 0);
  return { prompt: entries[start]?.text ?? "", results: entries.slice(start + 1).map(({ results }) => results) };
}

const anthropic = {
  path: /^\/v1\/messages(\?|$)/,
  read: (body: Json): ModelRequest => ({
    ...currentTurn(
      body.messages
        .filter(({ role }: Json) => role === "user")
        .map(({ content }: Json) => {
          const text = textOf(content);
          // An interrupted call's result shares its message with the next prompt.
          const parts = text.includes("[Request interrupted by user") ? [] : [content].flat();
          return {
            text,
            results: parts.flatMap((part) => (part.type === "tool_result" ? [textOf(part.content)] : [])),
          };
        }),
    ),
    tools: (body.tools ?? []).map(({ name }: Json) => name),
    body: JSON.stringify(body),
  }),
  write(reply: Reply) {
    const usage = { input_tokens: 100, output_tokens: 10 };
    const blocks =
      typeof reply === "string"
        ? [{ start: { type: "text", text: "" }, delta: { type: "text_delta", text: reply } }]
        : reply.map(({ tool, input }) => ({
            start: { type: "tool_use", id: `toolu_${randomUUID()}`, name: tool, input: {} },
            delta: { type: "input_json_delta", partial_json: JSON.stringify(input) },
          }));
    const message = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model: "claude-sonnet-4-5" };
    return [
      { type: "message_start", message: { ...message, content: [], usage } },
      ...blocks.flatMap(({ start, delta }, index) => [
        { type: "content_block_start", index, content_block: start },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: typeof reply === "string" ? "end_turn" : "tool_use" }, usage },
      { type: "message_stop" },
    ];
  },
};

// Codex groups an MCP server's tools in a namespace. A script names one as `namespace.tool`.
const openai = {
  path: /^\/v1\/responses$/,
  read: (body: Json): ModelRequest => ({
    ...currentTurn(
      body.input
        .filter(({ role, type }: Json) => role === "user" || type === "function_call_output")
        .map(({ content, output }: Json) => ({ text: textOf(content), results: output ? [textOf(output)] : [] })),
    ),
    tools: (body.tools ?? []).flatMap(
      ({ name, type, tools }: Json) => tools?.map((t: Json) => `${name}.${t.name}`) ?? name ?? type,
    ),
    body: JSON.stringify(body),
  }),
  write(reply: Reply) {
    const items =
      typeof reply === "string"
        ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text: reply }] }]
        : reply.map(({ tool, input }) => {
            const [name, namespace] = tool.split(".").reverse();
            return { type: "function_call", call_id: randomUUID(), name, namespace, arguments: JSON.stringify(input) };
          });
    const response = { id: randomUUID() };
    return [
      { type: "response.created", response },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response },
    ];
  },
};

const google = {
  path: /:streamGenerateContent/,
  read: (body: Json): ModelRequest => ({
    ...currentTurn(
      body.contents
        .filter(({ role }: Json) => role === "user")
        .map(({ parts }: Json) => ({
          text: textOf(parts),
          results: parts.flatMap(
            ({ functionResponse: got }: Json) => got?.response.output ?? got?.response.error ?? [],
          ),
        })),
    ),
    tools: (body.tools ?? []).flatMap(({ functionDeclarations = [] }: Json) =>
      functionDeclarations.map(({ name }: Json) => name),
    ),
    body: JSON.stringify(body),
  }),
  write(reply: Reply) {
    const parts =
      typeof reply === "string"
        ? [{ text: reply }]
        : reply.map(({ tool, input }) => ({ functionCall: { name: tool, args: input } }));
    const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 };
    return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }];
  },
};

type WireFormat = { path: RegExp; read: (body: Json) => ModelRequest; write: (reply: Reply) => Json[] };

export const wireFormats: WireFormat[] = [anthropic, openai, google];
