import type { IncomingHttpHeaders } from "node:http";
import {
  isJsonContentType,
  type JSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { isRecord } from "../../dispatch/coerce.ts";

/** `legacy` is the 2025 revisions, which open with `initialize`; `modern` is 2026-07-28, which has no sessions. */
export type Era = "legacy" | "modern";

export const modernRevision = "2026-07-28";

/** The rest of its shape is left to the server, which would check it all again. */
function looksLikeRequest(body: unknown): body is JSONRPCRequest {
  return (
    isRecord(body) && typeof body.method === "string" && (typeof body.id === "string" || Number.isSafeInteger(body.id))
  );
}

/**
 * Recognises the everyday case: one request, whose headers plainly agree with its body. This refuses nothing. All it
 * does not recognise goes to the SDK's own HTTP entry, which has the last word and words every refusal.
 */
export function plainRequest(
  body: unknown,
  headers: IncomingHttpHeaders,
): { era: Era; request: JSONRPCRequest } | undefined {
  const type = headers["content-type"];
  if (!looksLikeRequest(body) || (type !== "application/json" && !isJsonContentType(type))) return undefined;

  const { method, params } = body;
  const version = headers["mcp-protocol-version"];
  const claimed = params?._meta?.[PROTOCOL_VERSION_META_KEY];
  if (claimed === undefined) {
    const known = version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(String(version));
    return known ? { era: "legacy", request: body } : undefined;
  }

  const agrees =
    claimed === modernRevision &&
    version === modernRevision &&
    headers["mcp-method"] === method &&
    headers["mcp-name"] === (method === "resources/read" ? params?.uri : params?.name);
  return agrees ? { era: "modern", request: body } : undefined;
}
