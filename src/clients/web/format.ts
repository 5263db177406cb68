const numbers = new Intl.NumberFormat();
export const number = (value: number) => numbers.format(value);

export const dollars = (value: number) => `$${value.toFixed(value > 0 && value < 0.01 ? 4 : 2)}`;

/** `in_progress` as "in progress". */
export const words = (name: string) => name.replaceAll("_", " ");

const units = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const;

export function duration(ms: number) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [unit, size] = units.find(([, size]) => seconds >= size) ?? ["s", 1];
  return `${Math.round(seconds / size)}${unit}`;
}

export function relative(time: string) {
  const ms = Date.now() - Date.parse(time);
  if (Math.abs(ms) < 10_000) return "now";
  return ms > 0 ? `${duration(ms)} ago` : `in ${duration(-ms)}`;
}

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const timeOfDay = (time: Date) => clock.format(time);
export const dateAndTime = (time: string) => calendar.format(new Date(time));

/** The time alone for today, and with its date otherwise. */
export function moment(time: string) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString() ? timeOfDay(date) : dateAndTime(time);
}
