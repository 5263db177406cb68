import type { Tool } from "@modelcontextprotocol/server";
import { inputSchema, type Property } from "../../dispatch/input-schema.ts";
import { operations } from "../../features/index.ts";
import type { Operation, ToolHints } from "../../features/operation.ts";

type Advertised = { type: string; description?: string; enum?: string[]; items?: Advertised };

/**
 * One plain type per argument, which is all that every client accepts. Bounds and defaults are left out: they cost
 * context, some clients drop them, and the dispatcher names a limit when it is passed.
 */
const advertise = ({ type = "string", description, enum: values, items }: Property): Advertised => ({
  type,
  ...(values && { enum: values }),
  ...(items && { items: advertise(items) }),
  ...(description && { description }),
});

/** Only the hints that differ from the protocol's defaults, which assume the worst of a tool. */
const annotations = ({ readOnly, destructive, idempotent, openWorld }: ToolHints) => ({
  ...(readOnly && { readOnlyHint: true }),
  ...(!readOnly && !destructive && { destructiveHint: false }),
  ...(!readOnly && idempotent && { idempotentHint: true }),
  ...(!openWorld && { openWorldHint: false }),
});

function describe(operation: Operation, hints: ToolHints): Tool {
  const { properties, required } = inputSchema(operation);
  const advertised = Object.entries(properties).map(([name, property]) => [name, advertise(property)]);
  return {
    name: operation.name,
    description: operation.description,
    inputSchema: {
      type: "object",
      // The instructions explain `as` once, for all tools.
      properties: { ...Object.fromEntries(advertised), as: { type: "string" } },
      ...(required?.length && { required }),
    },
    annotations: annotations(hints),
    ...(hints.alwaysLoad && { _meta: { "anthropic/alwaysLoad": true } }),
  };
}

export const tools = operations.flatMap((operation) => (operation.tool ? describe(operation, operation.tool) : []));
