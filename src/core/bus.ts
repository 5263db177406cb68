export type HintKind =
  | "agent"
  | "alert"
  | "audit"
  | "cancel"
  | "channel"
  | "message"
  | "pause"
  | "reservation"
  | "reset"
  | "run"
  | "runner"
  | "state"
  | "subscription"
  | "task"
  | "token"
  | "user"
  | "window"
  | "work";

/** Says that something changed and is worth a look. It carries ids, never content, and may be lost. */
export interface Hint {
  kind: HintKind;
  workspace: number;
  id?: number;
  /** What users call the thing, where `id` is internal. The event stream shows it in place of `id`. */
  name?: string | number;
  /** The users who may hear of it, besides admins. Absent: the whole workspace. */
  users?: number[];
  /** Messages come as the range `first` to `id`. */
  first?: number;
  /** Whose inboxes they reached. Null when those are too many to name. */
  agents?: number[] | null;
}

/** Called without a hint when hints may have been lost, so that anything may have changed. */
export type Listener = (hint?: Hint) => void;

/** One way to stop several listeners. */
export function stopAll(...stops: (() => void)[]) {
  return () => {
    for (const stop of stops) stop();
  };
}

export type Bus = ReturnType<typeof createBus>;

/** Hands the hints of all instances to whoever in this process cares. */
export function createBus() {
  const topics = new Map<string, Set<Listener>>();
  const caches: Listener[] = [];

  function add(listener: Listener, ...keys: string[]) {
    for (const key of keys) topics.set(key, (topics.get(key) ?? new Set()).add(listener));
    return () => {
      for (const key of keys) {
        const listeners = topics.get(key);
        if (listeners?.delete(listener) && listeners.size === 0) topics.delete(key);
      }
    };
  }

  function emit(key: string, hint: Hint) {
    for (const listener of topics.get(key) ?? []) listener(hint);
  }

  function invalidate(hint?: Hint) {
    for (const cache of caches) cache(hint);
  }

  return {
    /** Listens to a kind of hint: everywhere, in one workspace, or about one thing. Returns how to stop. */
    on: (about: { kind: HintKind; workspace?: number; id?: number }, listener: Listener) =>
      add(listener, `${about.kind}:${about.workspace ?? ""}:${about.id ?? ""}`),

    onWorkspace: (workspace: number, listener: Listener) => add(listener, `any:${workspace}`),

    /** Listens for mail to one agent. */
    onMail: (agent: { workspaceId: number; id: number }, listener: Listener) =>
      add(listener, `inbox:${agent.workspaceId}:${agent.id}`, `inbox:${agent.workspaceId}:`),

    /** Caches hear every hint before listeners do, and hear this instance's own as soon as they commit. */
    addCache: (cache: Listener) => void caches.push(cache),
    invalidate,

    publish(hint: Hint) {
      const { kind, workspace } = hint;
      invalidate(hint);
      emit(`${kind}::`, hint);
      emit(`${kind}:${workspace}:`, hint);
      if (hint.id !== undefined) emit(`${kind}:${workspace}:${hint.id}`, hint);
      if (kind === "message") for (const agent of hint.agents ?? [""]) emit(`inbox:${workspace}:${agent}`, hint);
      emit(`any:${workspace}`, hint);
    },

    /** Drops every cache and has every listener look again. */
    resync() {
      invalidate();
      for (const listener of new Set([...topics.values()].flatMap((listeners) => [...listeners]))) listener();
    },

    get topicCount() {
      return topics.size;
    },
  };
}
