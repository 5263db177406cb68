/** The limits that no setting changes. Lengths are in characters. */
export const limits = {
  bodyBytes: 1024 * 1024,
  /** For a request to arrive whole. */
  requestSeconds: 60,
  /** A token may send this many seconds' worth of `BROKER_RATE_LIMIT` at once. */
  burstSeconds: 5,
  connections: 30_000,
  /** Open waits and streams, and the inboxes that they follow. */
  openPerInstance: 20_000,
  openPerToken: 4000,
  /** What an event stream's reader has yet to take. */
  streamBufferBytes: 256 * 1024,
  stalledReaderSeconds: 30,
  /** Calls of one workspace that await their turn at the database, and how long each may. */
  queuedCalls: 25_000,
  queueSeconds: 20,
  querySeconds: 5,
  /** For a search of history, or a reset. */
  longQuerySeconds: 120,
  nesting: 32,
  sessionId: 200,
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
  pathDepth: 64,
  taskTitle: 500,
  taskRetries: 100,
} as const;
