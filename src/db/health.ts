import type { Queries } from "./pool.ts";

const PATIENCE_MS = 2000;

export function databaseAnswers({ sql }: Queries): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS, false);
    sql`select 1`
      .then(
        () => resolve(true),
        () => resolve(false),
      )
      .finally(() => clearTimeout(timer));
  });
}
