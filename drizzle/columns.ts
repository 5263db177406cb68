import { bigint, timestamp } from "drizzle-orm/pg-core";

/** Times have no database default: they come from the server's clock, which tests move. */
export const time = () => timestamp({ withTimezone: true });

/** An id that users see, counted per workspace. */
export const counted = () => bigint({ mode: "number" });
