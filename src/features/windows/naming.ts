import { firstFreeName } from "../../core/names.ts";

/** `alice-shop`, for alice in `~/code/shop`. A folder with no Latin letter or digit in its name adds nothing. */
export function automaticName(user: string, folder: string) {
  const last = folder.split(/[\\/]/).findLast(Boolean) ?? "";
  const words = last.normalize("NFKD").replace(/\p{M}/gu, "").match(/\w+/g) ?? [];
  return firstFreeName([user.slice(0, 16), ...words].join("-"), () => false);
}
