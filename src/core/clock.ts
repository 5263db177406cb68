/** The source of every stored or compared time, so that a test of a one-hour rule need not take an hour. */
export interface Clock {
  now(): Date;
}

export const systemClock: Clock = { now: () => new Date() };

export const SECOND = 1000;
export const DAY = 86_400 * SECOND;

export const later = (time: Date, ms: number) => new Date(time.getTime() + ms);
export const earlier = (time: Date, ms: number) => later(time, -ms);
