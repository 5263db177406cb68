import { z } from "zod";
import { errorStatus } from "../core/errors.ts";
import { version } from "../core/version.ts";
import { operations } from "../features/index.ts";
import type { Operation } from "../features/operation.ts";

const failure = z.object({
  error: z.looseObject({ code: z.enum(Object.keys(errorStatus)), message: z.string() }),
});

const readingHints = ["long", "anyValue", "aliases"];

function body(schema: z.ZodType) {
  const { $schema: _dialect, ...plain } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema }) {
      for (const hint of readingHints) delete jsonSchema[hint];
    },
  });
  return { "application/json": { schema: plain } };
}

function describe({ name, description, access, input, output }: Operation) {
  const as = z.string().optional().describe("The calling agent's name or handle, or `me` for the person");
  const added = z.object({ unread_count: z.int().optional(), more: z.boolean().optional() });
  return {
    operationId: name,
    description,
    security: access.scope === "public" ? [] : [{ bearer: [access.scope] }],
    requestBody: { content: body(z.object({ ...input.shape, as })) },
    responses: {
      200: { description: "The result", content: body(added.extend(output.shape)) },
      default: { $ref: "#/components/responses/failure" },
    },
  };
}

export function openApiDocument(url: string) {
  const events = {
    operationId: "events",
    description: "Server-sent `{kind, id}` hints about what the caller may read.",
    security: [{ bearer: ["read"] }],
    responses: { 200: { description: "The stream", content: { "text/event-stream": {} } } },
  };
  return {
    openapi: "3.1.0",
    info: { title: "Agent Broker", version },
    servers: [{ url }],
    paths: {
      ...Object.fromEntries(
        operations.map((operation) => [`/api/v1/${operation.name}`, { post: describe(operation) }]),
      ),
      "/api/v1/events": { get: events },
    },
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
      responses: { failure: { description: "A failure", content: body(failure) } },
    },
  };
}
