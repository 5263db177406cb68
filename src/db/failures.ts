/** The code of a driver, Postgres or socket error, looking through Drizzle's wrapper. */
function codeOf(error: unknown): string {
  if (!(error instanceof Error)) return "";
  return "code" in error ? String(error.code) : codeOf(error.cause);
}

const outage =
  /^(unavailable|08|53|57P|57014|55P03|25P03|25006|40P01|CONNECT|QUEUE_TIMEOUT|QUERY_TIMEOUT|CANCEL_UNANSWERED|ECONN|EPIPE|ETIMEDOUT|ENOENT|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH)/;

/** Postgres is away or overloaded, so the same call may work later. */
export const isOutage = (error: unknown) => outage.test(codeOf(error));

/** Postgres refused the values it was given, so nothing was committed. */
export const isRefusedData = (error: unknown) => /^(22|23|54)[0-9A-Z]{3}$/.test(codeOf(error));
