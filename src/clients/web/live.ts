import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { HintKind } from "../../core/bus.ts";
import { messageOf } from "../message-of.ts";
import type { Client } from "../sdk/index.ts";
import { call } from "./session.ts";

/** Going offline and acknowledging send no hint, so what is on screen is also read again this often. */
const BACKSTOP_MS = 5000;
const SHORTEST_REST_MS = 200;

const watchers = new Set<(kind?: string) => void>();

/** Has everything on screen that depends on a kind of thing, or on any, read again. */
export function refresh(kind?: string) {
  // Coming back to the tab reconnects, which refreshes it all.
  if (document.hidden) return;
  for (const watcher of watchers) watcher(kind);
}
setInterval(() => refresh("time"), BACKSTOP_MS);

/** A call made as the person, whose effect shows without waiting for the event stream. */
export const change: Client["call"] = (name, args) => call(name, { ...args, as: "me" }).finally(() => refresh());

export interface Live<T> {
  data?: T | undefined;
  error?: string | undefined;
}

export type Cause = HintKind | "time";

/**
 * The result of `load`, kept current. A new `subject` starts afresh, and a new `extent` of the same subject keeps the
 * old result meanwhile. One load runs at a time and rests in proportion to its cost, however busy the workspace is.
 */
export function useLive<T>(load: () => Promise<T>, causes: Cause[], subject = "", extent = 0): Live<T> {
  const [state, setState] = useState<Live<T> & { subject?: string }>({});
  const latest = useRef(load);
  latest.current = load;

  useLayoutEffect(() => {
    let [stale, busy, failed, ended] = [false, false, false, false];
    async function read() {
      stale = true;
      if (busy) return;
      busy = true;
      while (stale && !ended) {
        stale = false;
        const began = performance.now();
        const outcome = await latest.current().then(
          (data) => ({ data, error: undefined }),
          (error) => ({ error: messageOf(error) }),
        );
        if (ended) return;
        failed = outcome.error !== undefined;
        setState((old) => ({ ...(old.subject === subject && old), ...outcome, subject }));
        const rest = Math.min(Math.max(SHORTEST_REST_MS, 4 * (performance.now() - began)), BACKSTOP_MS);
        await new Promise((resolve) => setTimeout(resolve, rest));
      }
      busy = false;
    }
    const watcher = (kind?: string) => {
      if (!kind || causes.includes(kind as Cause) || (failed && kind === "time")) void read();
    };
    watchers.add(watcher);
    void read();
    return () => {
      ended = true;
      watchers.delete(watcher);
    };
  }, [subject, extent]);

  return state.subject === subject ? state : {};
}

/** Gives one page, and where the next begins if there is one. */
export type PageReader<Item, Cursor> = (from?: Cursor) => Promise<{ items: Item[]; next?: Cursor | undefined | false }>;

async function readPages<Item, Cursor>(read: PageReader<Item, Cursor>, most: number) {
  let { items, next } = await read();
  for (let count = 1; next && count < most; count++) {
    const page = await read(next);
    items = items.concat(page.items);
    next = page.next;
  }
  return { items, more: !!next };
}

export type LiveList<Item> = Live<Item[]> & { showMore?: (() => void) | undefined };

/** A live list that grows by a page at each `showMore`. */
export function useLiveList<Item, Cursor>(
  read: PageReader<Item, Cursor>,
  causes: Cause[],
  subject = "",
): LiveList<Item> {
  const [asked, ask] = useState({ subject, pages: 1 });
  const pages = asked.subject === subject ? asked.pages : 1;
  const { data, error } = useLive(() => readPages(read, pages), causes, subject, pages);
  return { data: data?.items, error, showMore: data?.more ? () => ask({ subject, pages: pages + 1 }) : undefined };
}
