/** Every code a caller can get, with the HTTP status it has over REST. */
export const errorStatus = {
  unauthorized: 401,
  forbidden: 403,
  validation_error: 400,
  too_large: 413,
  limit_reached: 409,
  rate_limited: 429,
  unavailable: 503,
  internal: 500,
  not_found: 404,
  not_registered: 409,
  name_taken: 409,
  name_in_use: 409,
  agent_not_found: 404,
  channel_not_found: 404,
  no_agents_with_role: 404,
  message_not_found: 404,
  idempotency_conflict: 409,
  task_not_found: 404,
  task_not_claimable: 409,
  not_task_holder: 409,
  invalid_transition: 409,
  dependency_cycle: 409,
  role_rule: 403,
  version_conflict: 409,
  reservation_conflict: 409,
  paused: 409,
  profile_not_found: 404,
  agent_already_running: 409,
  invalid_profile: 422,
  invalid_directory: 422,
  not_managed: 409,
  spawn_failed: 502,
} as const;

export type ErrorCode = keyof typeof errorStatus;

/** A failure meant for the caller. Its message says what to do next, and holds no SQL, stack or secret. */
export class BrokerError extends Error {
  readonly code: ErrorCode;
  readonly details: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }

  toJSON() {
    return { error: { code: this.code, message: this.message, ...this.details } };
  }
}

/** A reason the program cannot start, written for the person who started it and printed without a stack. */
export class StartupError extends Error {
  override name = "StartupError";
}
