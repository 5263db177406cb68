/** The limits that no setting changes. Lengths are in characters. */
export const limits = {
  bodyBytes: 1024 * 1024,
  nesting: 32,
  metadata: 4000,
  /** A result, as JSON. */
  result: 40_000,
  /** Items in a list argument. */
  list: 1000,
  /** Items in one page of results. */
  page: 200,
  /** Names listed in the result of a send. */
  recipientNames: 50,
  unreadCount: 1000,
  olderCount: 10_000,
  waitSeconds: 50,
  /** Claude Code puts up with five minutes of silence. Other clients give up after one. */
  claudeCodeWaitSeconds: 240,
  /** Messages in one JSON-RPC batch, as in the MCP SDK. */
  mcpBatch: 100,
  /** How long a stored subscription outlives its stream. */
  subscriptionDays: 7,
  ttlSeconds: 10 * 365 * 86_400,
  holdDays: 7,
  inviteDays: 7,
  /** Paths that one agent holds. */
  reservations: 1000,
} as const;
