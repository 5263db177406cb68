import { bigint, customType, timestamp } from "drizzle-orm/pg-core";

/** Times have no database default: they come from the server's clock, which tests move. */
export const time = () => timestamp({ withTimezone: true });

/** An id that users see, counted per workspace. */
export const counted = () => bigint({ mode: "number" });

/** Text that sorts by its bytes in every locale, so that all that starts with a prefix is one range of an index. */
export const sortedText = customType<{ data: string }>({ dataType: () => 'text collate "C"' });
