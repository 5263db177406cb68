import { createStore } from "./store.ts";

// The place is kept in the fragment, as `#/view?name=value`, which never reaches the server or its proxy's log.

type Parameters = Record<string, string | number | undefined>;

function read() {
  const [, view = "", query = ""] = location.hash.match(/^#\/(\w*)\??(.*)/s) ?? [];
  return { view, params: Object.fromEntries(new URLSearchParams(query)) as Record<string, string | undefined> };
}

export const route = createStore(read());
addEventListener("hashchange", () => route.set(read()));

export function linkTo(view: string, params: Parameters = {}) {
  const given = Object.entries(params).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `#/${view}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`;
}

/** A link to where we are, with some parameters changed. */
export const linkWith = (params: Parameters) => linkTo(route.get().view, { ...route.get().params, ...params });

export const go = (link: string) => location.assign(link);
