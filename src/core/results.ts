type Shown<T> = T extends Date ? string : T;

type Presented<Row> = { [K in keyof Row as null extends Row[K] ? never : K]: Shown<Row[K]> } & {
  [K in keyof Row as null extends Row[K] ? K : never]?: Shown<NonNullable<Row[K]>>;
};

/** A row as results show it: nulls are left out, and times are ISO 8601. */
export function present<Row extends object>(row: Row): Presented<Row> {
  const shown: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(row)) {
    if (value !== null && value !== undefined) shown[key] = value instanceof Date ? value.toISOString() : value;
  }
  return shown as Presented<Row>;
}

/** For an optional list or object, which a result leaves out when it is empty. */
export const unlessEmpty = <T extends object>(value: T | null | undefined) =>
  value && Object.keys(value).length > 0 ? value : undefined;

/** Splits rows fetched with a limit of one more than `limit` into the page and whether more follow. */
export const page = <T>(rows: T[], limit: number) => ({ rows: rows.slice(0, limit), more: rows.length > limit });
